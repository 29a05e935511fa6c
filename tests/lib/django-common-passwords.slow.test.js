// The page stands in for Django's CommonPasswordValidator, so it must refuse that whole list.
import { strengthOf } from "../../lib/password-strength.ts";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { output } from "../support/packages.ts";

const PRINT_LIST = `
from django.contrib.auth.password_validation import CommonPasswordValidator
print(*CommonPasswordValidator().passwords, sep="\\n", end="")`;

test("the policy refuses every password of Django's list", async () => {
  const list = (await output(ROOT, PYTHON, "-c", PRINT_LIST)).split("\n");
  expect(list.length).toBeGreaterThan(19_000);
  expect(list.filter((password) => strengthOf(password, []) !== "weak")).toEqual([]);
}, 200_000);
