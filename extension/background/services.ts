// Puts the background's parts together.
import { PaddedCache } from "./hashing/padded-cache.ts";
import { RunningHashes } from "./hashing/running-hashes.ts";
import { AccountUpdates } from "./logins/account-updates.ts";
import { AutoLock } from "./logins/auto-lock.ts";
import { Drafts } from "./logins/drafts.ts";
import { FormRegistry } from "./logins/form-registry.ts";
import { Permits } from "./logins/permits.ts";
import { NewPasswords } from "./logins/new-passwords.ts";
import { Questions } from "./logins/questions.ts";
import { Reports } from "./logins/reports.ts";
import { SentSignIns } from "./logins/sent-sign-ins.ts";
import { SignIns } from "./logins/sign-ins.ts";
import type { BackgroundPlatform } from "./platform.ts";
import { Tabs } from "./tabs.ts";

export function createServices(platform: BackgroundPlatform) {
  const { browser, engine, vault, host } = platform;
  const tabs = new Tabs(platform);
  const base = { ...platform, tabs };

  const cache = new PaddedCache(platform);
  const runningHashes = new RunningHashes(browser);
  tabs.onEnd(({ cause, tabId }) => {
    if (cause === "closed") {
      runningHashes.cancel(tabId);
      cache.forgetTab(tabId);
    } else cache.forgetAll();
  });

  const accountUpdates = new AccountUpdates(base);
  const newPasswords = new NewPasswords({ ...base, accountUpdates });
  const sentSignIns = new SentSignIns({ ...base, newPasswords });
  const questions = new Questions({ ...base, newPasswords, sentSignIns });
  const reports = new Reports({ ...base, newPasswords, sentSignIns, questions });

  const forms = new FormRegistry(base);
  const drafts = new Drafts({ ...base, forms });
  const permits = new Permits(vault, forms);
  const parts = { cache, runningHashes, drafts, newPasswords, sentSignIns, permits };
  const signIns = new SignIns({ ...base, ...parts });
  const lock = new AutoLock({ ...base, accountUpdates });
  return { browser, engine, vault, host, tabs, ...parts, questions, reports, forms, signIns, lock };
}

/** The parts of the background that the message handlers use. */
export type Services = ReturnType<typeof createServices>;
