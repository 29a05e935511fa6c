// The search that other tests rely on to say that no password was sent or kept.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { leaks } from "../support/leaks.ts";
import { scratch } from "../support/processes.ts";

const PASSWORD = 'süß "100%" + more?>';
const hex = (text) => Buffer.from(text).toString("hex");
const base64 = (text, kind = "base64") => Buffer.from(text).toString(kind);
const form = (password) => new URLSearchParams({ password }).toString();

test.each([
  ["plain text", PASSWORD],
  ["a form", form(PASSWORD)],
  ["a path", encodeURIComponent(PASSWORD).toLowerCase()],
  ["a form in a query", form(form(PASSWORD))],
  ["JSON", JSON.stringify(PASSWORD)],
  ["ASCII JSON", JSON.stringify(PASSWORD).replace("üß", String.raw`\u00fc\u00DF`)],
  ["hex", hex(PASSWORD)],
  ["upper-case hex", hex(PASSWORD).toUpperCase()],
  ...["", "a", "ab"].flatMap((before) => [
    [`Base64 at offset ${before.length}`, form(base64(`${before}${PASSWORD}z`))],
    [`Base64url at offset ${before.length}`, base64(`${before}${PASSWORD}z`, "base64url")],
  ]),
  ["hex in Base64", base64(`plaintext=${hex(PASSWORD)}`)],
  ["UTF-16", Buffer.from(PASSWORD, "utf16le")],
  ["big-endian UTF-16", Buffer.from(PASSWORD, "utf16le").swap16()],
])("a password is found in a file as %s", (_, content) => {
  const folder = scratch();
  writeFileSync(join(folder, "data"), content);
  expect(leaks([PASSWORD, "another password"], { folder })).toEqual([
    `"${PASSWORD}" in ${join(folder, "data")}`,
  ]);
});

test("requests and the log are searched, and a search of nothing is refused", () => {
  const requests = ["GET /\n\n", `POST /login\n\n${form(PASSWORD)}`];
  expect(leaks([PASSWORD], { requests, log: PASSWORD })).toEqual([
    `"${PASSWORD}" in POST /login`,
    `"${PASSWORD}" in the log`,
  ]);
  expect(() => leaks([PASSWORD], { requests: [] })).toThrow("nothing to search");
  expect(() => leaks([PASSWORD], { folder: scratch() })).toThrow("nothing to search");
});
