// A browser stops a background that has been quiet for 30 seconds, and starting it again takes
// longer than a whole autofill. So it is kept running while the user looks at a sign-in form.
import { unclobbered } from "../../lib/form/dom.ts";
import { tell } from "./background-client.ts";

const HEARTBEAT_MS = 20_000;

/** Pings the background while the page is visible and `hasSignIn`, until it answers false. */
export function keepAwake(hasSignIn: () => boolean): void {
  const page = unclobbered(document);
  let wanted = true;

  async function beat(): Promise<void> {
    if (!wanted || page.hidden || !hasSignIn()) return;
    wanted = (await tell<boolean>({ type: "in-view" })) !== false;
  }

  setInterval(() => void beat(), HEARTBEAT_MS);
  page.addEventListener("visibilitychange", () => void beat());
}
