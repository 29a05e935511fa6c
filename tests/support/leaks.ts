// Looks for a password, in any encoding, in what a browser sent and in what a server kept.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

export interface Places {
  /** Whole requests, as `recordPosts` keeps them in `requests`. */
  requests?: string[];
  /** What the server printed. */
  log?: string;
  /** Every file under it is read, so give the folder that holds the database. */
  folder?: string;
}

/** Shorter ones would be found in random data by chance. */
const SHORTEST_PASSWORD = 8;

/** The characters that encode `bytes` whatever stands beside them, at each of the three offsets. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
    const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((shifted.length * 4) / 3)];
    return (["base64", "base64url"] as const).map((kind) => shifted.toString(kind).slice(from, to));
  });
}

function withEncodings(bytes: Buffer): Buffer[] {
  const hex = bytes.toString("hex");
  const utf16 = Buffer.from(bytes.toString(), "utf16le");
  const texts = [hex, hex.toUpperCase(), ...base64Forms(bytes)];
  return [bytes, utf16, Buffer.from(utf16).swap16(), ...texts.map((text) => Buffer.from(text))];
}

/** Two layers deep, as when a credential's hex lies in a cookie's Base64. */
function formsOf(password: string): Buffer[] {
  return [...new Set([password, password.normalize("NFC"), password.normalize("NFD")])]
    .flatMap((text) => [text, JSON.stringify(text).slice(1, -1)])
    .map((text) => Buffer.from(text))
    .flatMap(withEncodings)
    .flatMap(withEncodings);
}

/** Encoders differ in which characters they escape, so escapes are undone and not guessed at. */
function readingsOf(data: Buffer): Buffer[] {
  const character = (_: string, hex: string) => String.fromCharCode(parseInt(hex, 16));
  const unescape = (text: string) => text.replace(/%([\da-f]{2})/gi, character);
  const raw = data.toString("latin1");
  const percent = [raw, unescape(raw)].flatMap((text) => [text, text.replaceAll("+", " ")]);
  const readings = [data, ...percent.map((text) => Buffer.from(unescape(text), "latin1"))];
  return readings.flatMap((bytes) => [
    bytes,
    Buffer.from(bytes.toString().replace(/\\u([\da-f]{4})/gi, character)),
  ]);
}

/** Says where each of `passwords` was found: `expect(leaks([PASSWORD], places)).toEqual([])`. */
export function leaks(passwords: string[], { requests, log, folder }: Places): string[] {
  if (passwords.some(({ length }) => length < SHORTEST_PASSWORD)) {
    throw new Error(`Use passwords of at least ${SHORTEST_PASSWORD} characters.`);
  }
  const files = (folder ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [])
    .map((name) => join(folder ?? "", name))
    .filter((path) => statSync(path).isFile());
  if (requests?.length === 0 || (folder && files.length === 0)) {
    throw new Error("There is nothing to search: no request was recorded, or no file was found.");
  }
  const places: (readonly [string, Buffer])[] = [
    ...(requests ?? []).map((text) => [text.replace(/\n.*/s, ""), Buffer.from(text)] as const),
    ["the log", Buffer.from(log ?? "")],
    ...files.map((path) => [path, readFileSync(path)] as const),
  ];
  const wanted = passwords.map((password) => [password, formsOf(password)] as const);
  return places.flatMap(([place, data]) => {
    const readings = readingsOf(data);
    return wanted
      .filter(([, forms]) => forms.some((form) => readings.some((bytes) => bytes.includes(form))))
      .map(([password]) => `"${password}" in ${place}`);
  });
}
