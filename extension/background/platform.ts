// All that the background needs from outside, so that tests can run it without a browser.
import type { Hasher } from "../../lib/hash.ts";
import type { Frame } from "../decision.ts";
import type { NativeHost } from "../host/index.ts";
import type { FrameCommand } from "../messages/index.ts";
import type { DeriveKey, Store, Vault } from "../vault/index.ts";
import type { Notices } from "./browser/notices.ts";

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Milliseconds on a clock that is never set, for durations. */
  monotonic(): number;
  /** Calls `callback` once, later. Returns a function that calls it off. */
  after(milliseconds: number, callback: () => void): () => void;
}

export interface HashEngine extends Hasher {
  /** Argon2id with any parameters, on the same workers. */
  argon2: DeriveKey;
  /** False if the background's workers cannot share memory, so that it hashes on one thread. */
  allCores: boolean;
  /** Starts what must run before a hash can, without allocating its memory. Never rejects. */
  ready(): Promise<void>;
}

export type Badge = "form" | "question" | "rejected";

export interface Tab {
  tabId: number;
  /** Known only where the browser tells it without the permission `tabs`. */
  url?: string;
  private: boolean;
}

/** The browser's tabs, toolbar and alarms. The methods that return nothing never throw. */
export interface BrowserApi extends Notices {
  extensionOrigin: string;
  /** The active tab, unless `tabId` is given. Rejects if there is none. */
  tab(tabId?: number): Promise<Tab>;
  /** Resolves when the tab has loaded its next page, or after ten seconds if it loads none. */
  nextPage(tabId: number): Promise<void>;
  /** Resolves with the frame's answer, or with null if it is gone or does not answer. */
  ask(
    frame: Pick<Frame, "tabId" | "frameId" | "documentId">,
    command: FrameCommand,
  ): Promise<unknown>;
  /** Has the tab's frames look for forms that came late and never had the focus. */
  scan(tabId: number): Promise<unknown>;
  setBadge(tabId: number, badge: Badge | null): void;
  /**
   * Opens the popup if the tab is active. If the browser refuses and the user `asked` for it, a
   * small window opens instead.
   */
  openPopup(tabId: number, options: { asked: boolean }): void;
  setAlarm(name: string, when: number): void;
  /** Keeps the browser from stopping the background until `work` settles. */
  stayAwake<T>(work: Promise<T>): Promise<T>;
  /**
   * Whether the native host may be used. Chrome gives a newly permitted API to a service worker
   * only at its next start; until then this is `after-restart`.
   */
  hostAccess(): Promise<"denied" | "after-restart" | "granted">;
}

export interface BackgroundPlatform {
  browser: BrowserApi;
  /** Outlives the background, never reaches the disk, and is closed to content scripts. */
  session: Store;
  clock: Clock;
  /** A number in [0, 1) that a page cannot predict. */
  random: () => number;
  engine: HashEngine;
  vault: Vault;
  host: NativeHost;
}

/** The named parts of the platform, for a class to declare what it uses. */
export type Needs<Part extends keyof BackgroundPlatform> = Pick<BackgroundPlatform, Part>;
