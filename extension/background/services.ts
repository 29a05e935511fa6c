// Puts the background's parts together.
import { PaddedCache } from "./hashing/padded-cache.ts";
import { RunningHashes } from "./hashing/running-hashes.ts";
import { AutoLock } from "./logins/auto-lock.ts";
import { FormRegistry } from "./logins/form-registry.ts";
import { Gate } from "./logins/gate.ts";
import { SignIns } from "./logins/sign-ins.ts";
import { Submissions } from "./logins/submissions.ts";
import type { BackgroundPlatform } from "./platform.ts";
import { Tabs } from "./tabs.ts";

export function createServices(platform: BackgroundPlatform) {
  const { browser, session, clock, random, engine, vault, host } = platform;
  const tabs = new Tabs(platform);
  const cache = new PaddedCache({ engine, vault, clock, session, random });
  const runningHashes = new RunningHashes(browser);
  const forms = new FormRegistry({ browser, session, tabs });
  const gate = new Gate(vault, forms);
  const submissions = new Submissions({ browser, session, clock, vault, host });
  const signIns = new SignIns({ ...platform, tabs, gate, submissions, cache, runningHashes });
  const lock = new AutoLock({ ...platform, tabs, submissions });
  tabs.onEnd(({ cause, tabId }) => {
    if (cause === "closed") {
      runningHashes.cancel(tabId);
      cache.forgetTab(tabId);
    } else cache.forgetAll();
  });
  tabs.onEnd(({ cause, tabId }) => {
    if (cause === "closed") return submissions.forgetTab(tabId);
    return cause === "lock" ? submissions.forgetAllButQuestions() : submissions.forgetAll();
  });
  const own = { tabs, cache, runningHashes, forms, gate, submissions, signIns, lock };
  return { browser, engine, vault, host, ...own };
}

/** The parts of the background that the message handlers use. */
export type Services = ReturnType<typeof createServices>;
