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

  constructor(code: ErrorCode, message: string, options: { field?: string; cause?: unknown } = {}) {
    super(message, options);
    this.code = code;
    this.field = options.field;
  }
}

export function invalidInput(field: string, fault: string): ClipahaError {
  return new ClipahaError("invalid-input", `The ${field} ${fault}.`, { field });
}
