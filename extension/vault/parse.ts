import * as v from "valibot";
import { VaultError } from "./errors.ts";

// Neither function passes on the parser's own error, which would quote its secret input.

/** Returns a copy of `input` with only the schema's fields. Throws `code`, naming the bad field. */
export function parse<T>(
  schema: v.GenericSchema<unknown, T>,
  input: unknown,
  code: "damaged" | "invalid-input",
): T {
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  throw new VaultError(code, `Missing or invalid: ${v.getDotPath(result.issues[0]) ?? "record"}.`);
}

/** Returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
