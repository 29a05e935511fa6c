// Draws the manifest's PNG icons from icon.svg. After changing that: npx tsx scripts/icons.ts
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openBrowser } from "./browser.ts";
import { ROOT } from "./shell.js";

const folder = join(ROOT, "extension/ui/icons");
const browser = await openBrowser("chromium", {});
try {
  const page = await browser.newPage();
  await page.setContent(
    `<body style="margin: 0">${readFileSync(join(folder, "icon.svg"), "utf8")}`,
  );
  for (const size of [16, 32, 48, 128]) {
    await page.setViewport({ width: size, height: size });
    await page.addStyleTag({ content: "svg { display: block }" });
    await page.screenshot({ path: `${folder}/icon-${size}.png`, omitBackground: true });
  }
} finally {
  await browser.close();
}
