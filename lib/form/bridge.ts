// The messages between a page's script and the extension, which travel as events on the form.
// docs/scheme.md specifies them.
import type { CanonicalInput, Level } from "../scheme/index.ts";
import { fire } from "./dom.ts";
import type { Fields } from "./form-data.ts";
import type { HashIdentity, Submission } from "./provider.ts";
import type { Explanation } from "./status.ts";

export const BRIDGE_VERSION = 1;

/** Work that the extension carries on with until it answers or the page ends the request. */
export type BridgeRequest =
  | ({ type: "hash" | "hash-early" } & CanonicalInput)
  | ({ type: "filled" | "filled-new"; action: string } & HashIdentity)
  | { type: "prepared" }
  | { type: "warm"; level: Level };

export type ToExtension =
  | (BridgeRequest & { request: number })
  | { type: "ping" | "end"; request: number }
  | ({ type: "submitted" } & Submission)
  | { type: "result"; accepted: boolean };

export type BridgeAnswer =
  | { type: "progress"; fraction: number }
  | { type: "done"; hash: string | null; fields?: Fields }
  | ({ type: "refused" } & Explanation);

export type ToPage = BridgeAnswer & { request: number };

/** Returns whether an extension took the message, which it says by cancelling the event. */
export function sendToExtension(form: HTMLFormElement, message: ToExtension): boolean {
  return fire(form, "to-extension", { version: BRIDGE_VERSION, ...message }, false);
}

export function sendToPage(form: HTMLFormElement, message: ToPage): void {
  fire(form, "to-page", { version: BRIDGE_VERSION, ...message }, false);
}
