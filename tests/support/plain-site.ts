// A site with the markup and no script, whose login leaves the page in place.
import type { Page } from "puppeteer-core";
import { until } from "./processes.ts";
import { type Routes, serve } from "./serve.ts";

export const loginForm = (
  id = "a.test",
  action = "/login",
  level = "low",
) => `<!doctype html><title>Sign in</title>
  <form method="post" action="${action}" data-clipaha="${id}" data-clipaha-level="${level}">
    <input id="user" name="username" autocomplete="username">
    <input id="pass" type="password" autocomplete="current-password" data-clipaha-name="hash">
    <button id="go">Sign in</button>
  </form>`;

export async function typeAndSubmit(page: Page, password = "secret"): Promise<void> {
  await page.type("#user", "ann");
  await page.type("#pass", password);
  await page.click("#go");
}

/** For a login that must ask the cache: typing starts an early hash, which does not. */
export async function submitWithoutTyping(page: Page): Promise<void> {
  await page.$eval("input#user", (input) => (input.value = "ann"));
  await page.$eval("input#pass", (input) => (input.value = "secret"));
  await page.click("#go");
}

/** `/` takes the form's `id` and `action` from its query. */
export async function plainSite(routes: Routes = {}) {
  const site = await serve({
    "/": ({ url: { searchParams } }) =>
      loginForm(searchParams.get("id") ?? undefined, searchParams.get("action") ?? undefined),
    "/login": { status: 204 },
    ...routes,
  });
  return {
    ...site,
    /** Takes the hashes of the logins that have arrived. */
    logins: () =>
      site.requests
        .splice(0)
        .filter(({ method }) => method === "POST")
        .map(({ body }) => new URLSearchParams(body).get("hash")),
    /** Waits for the next login, and takes its hash. */
    async nextLogin() {
      await until(() => site.requests.some(({ method }) => method === "POST"), 100_000);
      return this.logins()[0];
    },
  };
}
