import type { Level } from "../../lib/scheme/index.ts";

/** A page with one opted-in form, and then `more`. */
export const loginPage = (
  id: string,
  level: Level,
  more = "",
) => `<!doctype html><title>Sign in</title>
  <form method="post" action="/login" data-clipaha="${id}" data-clipaha-level="${level}">
    <input name="username" autocomplete="username">
    <input type="password" autocomplete="current-password" data-clipaha-name="hash">
    <button>Sign in</button>
  </form>${more}`;
