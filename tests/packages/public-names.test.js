// A program that was written against any release still finds every name, flag and route.
import { ROOT } from "../../scripts/shell.js";
import { BROWSERS } from "../support/browsers.ts";
import { describeWith } from "../support/programs.ts";
import { PUBLIC_PARTS } from "../support/public-names.ts";
import { releasedNames, RELEASES } from "../support/releases.ts";

const PROGRAMS = { "page globals": [BROWSERS[0]], "device routes": ["micropython"] };

for (const [part, read] of Object.entries(PUBLIC_PARTS)) {
  describeWith(PROGRAMS[part] ?? [], part, () => {
    let today;
    beforeAll(async () => (today = await read(ROOT)));

    test.each(RELEASES)("nothing of %s is gone, and nothing more is demanded", (version) => {
      const { offers, demands } = releasedNames(version)[part];
      expect(offers).not.toHaveLength(0);
      expect(offers.filter((line) => !today.offers.includes(line))).toEqual([]);
      const onOldCallees = today.demands.filter((line) => offers.includes(line.split("(")[0]));
      expect(onOldCallees.filter((line) => !demands.includes(line))).toEqual([]);
    });
  });
}
