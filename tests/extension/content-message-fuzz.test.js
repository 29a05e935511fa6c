import fc from "fast-check";
import { parsePageMessage } from "../../extension/content/page-message.ts";

const login = { id: "a.test", username: "ann", level: "low", text: "standard" };
const MESSAGES = [
  { type: "hash", request: 1, ...login, password: "secret" },
  { type: "filled", request: 1, ...login, action: "https://a.test/" },
  { type: "hash-early", request: 1, ...login, password: "secret" },
  { type: "filled-new", request: 1, ...login, action: "https://a.test/" },
  { type: "prepared", request: 1 },
  { type: "warm", request: 1, level: "low" },
  { type: "ping", request: 1 },
  { type: "end", request: 1 },
  { type: "submitted", ...login, hash: "0".repeat(64) },
  { type: "result", accepted: true },
];

const parse = (message) => parsePageMessage(JSON.stringify({ version: 1, ...message }));

test.each(MESSAGES)("$type is read without the fields that it does not have", (message) => {
  expect(parse({ ...message, origin: "https://b.test" })).toEqual(message);
});

test("the longest login is read, and a longer message is not", () => {
  const longest = {
    id: "\x01".repeat(255),
    username: "\x01".repeat(1024),
    password: "\x01".repeat(4096),
  };
  expect(parse({ ...MESSAGES[0], ...longest })).toMatchObject(longest);
  expect(parse({ ...MESSAGES[0], padding: "x".repeat(65_536) })).toBeUndefined();
});

test("no other value is taken for a message", () => {
  fc.assert(
    fc.property(fc.oneof(fc.anything(), fc.json()), (detail) => {
      expect(parsePageMessage(detail)).toBeUndefined();
    }),
  );
});

test("a message with a field of another type is refused", () => {
  fc.assert(
    fc.property(fc.constantFrom(...MESSAGES), fc.nat(), fc.jsonValue(), (message, index, value) => {
      const whole = { version: 1, ...message };
      const keys = Object.keys(whole);
      const key = keys[index % keys.length];
      fc.pre(typeof value !== typeof whole[key]);
      expect(parse({ ...whole, [key]: value })).toBeUndefined();
    }),
  );
});
