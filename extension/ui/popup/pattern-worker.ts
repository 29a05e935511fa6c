// The entry of the worker in which the popup tries a page's pattern.
export interface PatternJob {
  pattern: string;
  passwords: string[];
}

/** As HTML reads a pattern, which it ignores if it does not compile. */
function fits(password: string, pattern: string): boolean {
  try {
    return new RegExp(`^(?:${new RegExp(pattern, "v").source})$`, "v").test(password);
  } catch {
    return true;
  }
}

addEventListener("message", ({ data }: MessageEvent<PatternJob>) => {
  postMessage(data.passwords.find((password) => fits(password, data.pattern)));
});
