import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { CHROME_ID } from "../support/extension.ts";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));

test("Chrome's id follows from the manifest's key", () => {
  const key = Buffer.from(read("dist/chrome/manifest.json").key, "base64");
  const digits = createHash("sha256").update(key).digest("hex").slice(0, 32);
  expect(digits.replace(/./g, (digit) => "abcdefghijklmnop"[parseInt(digit, 16)])).toBe(CHROME_ID);
});

test.each(["chrome", "firefox"])("the build for %s asks only for what the docs explain", (name) => {
  const manifest = read(`dist/${name}/manifest.json`);
  const docs = readFileSync("docs/users.md", "utf8");
  for (const permission of [...manifest.permissions, ...manifest.optional_permissions]) {
    expect(docs).toContain(`| \`${permission}\``);
  }
  expect(manifest.optional_permissions).toEqual(["nativeMessaging"]);
  expect(manifest).not.toHaveProperty("host_permissions");
  expect(manifest).not.toHaveProperty("externally_connectable");
  expect(manifest.version).toBe(read("package.json").version);
});

test.each(["chrome", "firefox"])("the build for %s holds no code for a GPU", (name) => {
  const scripts = readdirSync(`dist/${name}`).filter((file) => file.endsWith(".js"));
  expect(scripts).toContain("background.js");
  const isForGpu = (file) =>
    /webgpu|requestAdapter/.test(readFileSync(`dist/${name}/${file}`, "utf8"));
  expect(scripts.filter(isForGpu)).toEqual([]);
});
