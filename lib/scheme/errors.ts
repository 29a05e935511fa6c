export const ERROR_CODES = [
  "invalid-input",
  "out-of-memory",
  "unsupported",
  "aborted",
  "failed",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** The only error that the library throws. Its message never quotes a password or a hash. */
export class ClipahaError extends Error {
  override readonly name = "ClipahaError";
  readonly code: ErrorCode;
  /** The argument at fault, where there is one. */
  readonly field?: string;
  /** The key under which `translate` replaces the message. Without one, that key is the code. */
  readonly key?: string;
  /** What stands for the placeholder of that text, if not the field. */
  readonly value?: string;

  constructor(
    code: ErrorCode,
    message: string,
    options: { field?: string; key?: string; value?: string; cause?: unknown } = {},
  ) {
    super(message, options);
    this.code = code;
    this.field = options.field;
    this.key = options.key;
    this.value = options.value;
  }

  /** Each bundle has its own copy of this class, and errors pass from one bundle to another. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return (value as Error | undefined)?.name === "ClipahaError";
  }
}

export function invalidInput(field: string, fault: string): ClipahaError {
  const key = `${field}-${fault === "is empty" ? "empty" : "invalid"}`;
  return new ClipahaError("invalid-input", `The ${field} ${fault}.`, { field, key });
}
