import { WARM, WARM_ORDINARY } from "./contenders.ts";
import { type Heat, medianSeconds } from "./results.ts";

const [LABELS, PANEL, TOP, ROW, BAR] = [220, 240, 84, 47, 12];
const OURS = ["#1e3a8a", "#3b6fe8", "#a5bff8"];
const OTHERS = ["#3d444d", "#818b98", "#c8d1da"];

const text = (x: number, y: number, content: string, attributes = "") =>
  `<text x="${x.toFixed(1)}" y="${y}" ${attributes}>${content}</text>`;

const bar = (x: number, y: number, width: number, colour = "") =>
  `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR}" fill="${colour}"/>`;

/** Returns an SVG of the median times: a panel for each level, a bar for each contender and browser. */
export function drawChart(heats: Heat[]): string {
  const levels = [...new Set(heats.map(({ level }) => level))];
  const browsers = [...new Set(heats.map(({ browser }) => browser))];
  const [first] = heats as [Heat];
  const names = [...first.samples.keys()]
    .filter((name) => name !== WARM && name !== WARM_ORDINARY)
    .sort((a, b) => medianSeconds(first, a) - medianSeconds(first, b));
  const [width, height] = [LABELS + levels.length * PANEL, TOP + names.length * ROW + 8];
  const title = "Median seconds for one hash (shorter is better)";

  const legend = browsers.flatMap((browser, i) => [
    bar(16 + i * 150, 38, BAR, OURS[i]),
    bar(16 + i * 150 + BAR, 38, BAR, OTHERS[i]),
    text(46 + i * 150, 48, browser),
  ]);
  const labels = names.map((name, row) =>
    text(LABELS - 10, TOP + row * ROW + 23, name, 'text-anchor="end"'),
  );
  const panels = levels.flatMap((level, column) => {
    const own = heats.filter((heat) => heat.level === level);
    const times = own.flatMap((heat) => names.map((name) => medianSeconds(heat, name)));
    const scale = (PANEL - 56) / Math.max(...times.filter(Number.isFinite));
    const left = LABELS + column * PANEL;
    const bars = names.flatMap((name, row) =>
      own.flatMap((heat, i) => {
        const [seconds, y] = [medianSeconds(heat, name), TOP + row * ROW + i * (BAR + 1)];
        if (!Number.isFinite(seconds)) return [text(left, y + 10, "not run", 'font-size="11"')];
        return [
          bar(left, y, seconds * scale, (name.startsWith("Clipaha") ? OURS : OTHERS)[i]),
          text(left + seconds * scale + 5, y + 10, seconds.toFixed(2), 'font-size="11"'),
        ];
      }),
    );
    return [text(left, TOP - 10, `Level ${level}`, 'font-weight="600"'), ...bars];
  });

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">`,
    `<title>${title}</title>`,
    `<rect width="${width}" height="${height}" rx="6" fill="#fff"/>`,
    text(16, 26, title, 'font-size="15" font-weight="600"'),
    ...legend,
    ...labels,
    ...panels,
    "</svg>\n",
  ].join("\n");
}
