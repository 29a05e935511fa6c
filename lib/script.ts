// What the classic scripts share: each is one file that is also its own worker.

import type { ScriptHost } from "./api.ts";
import { isolatedFrame } from "./argon2/frame.ts";
import { tabMemoryRisk } from "./argon2/memory-risk.ts";
import { serve } from "./argon2/serve.ts";

/** The build wraps the whole script in a function of this name. */
declare const wholeScript: () => void;

/** The addresses that `data-files` gives, by file name. */
function listedFiles(tag?: HTMLScriptElement): Partial<Record<string, string>> {
  try {
    const files = JSON.parse(tag?.dataset.files ?? "{}") as Record<string, string>;
    const absolute = ([file, address]: [string, string]) =>
      [file, new URL(address, tag?.baseURI).href] as const;
    return Object.fromEntries(Object.entries(files).map(absolute));
  } catch (cause) {
    // Reported and not thrown, since the page's forms must be handled all the same.
    reportError(new Error("Clipaha's data-files must be a JSON object of addresses.", { cause }));
    return {};
  }
}

/** In a page, calls `main` with the ways to reach this script again. In a worker, serves. */
export function runScript(
  main: (host: ScriptHost & { locate(file: string): string }) => void,
): void {
  if (typeof document === "undefined") {
    serve(self);
    return;
  }
  // Injected markup such as <img name="currentScript"> must not choose where code comes from.
  const script = document.currentScript;
  const tag = script instanceof HTMLScriptElement ? script : undefined;
  const src = tag?.src ?? "";
  const isSameOrigin = src.startsWith(`${location.origin}/`);
  let copy: string | undefined;

  // `script-src 'self'` allows only the first way. A script that is inline or from another origin
  // can take only the second.
  const fromAddress = () => new Worker(src);
  const fromCopy = () => {
    copy ??= URL.createObjectURL(
      new Blob([`(${String(wholeScript)})()`], { type: "text/javascript" }),
    );
    return new Worker(copy);
  };
  const files = listedFiles(tag);
  // Not `new URL`, which throws on an about: or data: page.
  const locate = (file: string) =>
    files[file] ??
    (src.startsWith("http") ? src : location.href).replace(/[^/?#]*([?#].*)?$/, file);
  const frame = isolatedFrame(
    tag?.dataset.frame ??
      (isSameOrigin ? locate("clipaha-frame.html") : files["clipaha-frame.html"]),
  );
  const workers = isSameOrigin ? [fromAddress, fromCopy] : [fromCopy];
  main({ workers, locate, frame, risk: tabMemoryRisk(self) });
  // A password that the browser has filled in is submitted without a key press to prepare on.
  if (document.querySelector("[data-clipaha]")) frame.open();
}
