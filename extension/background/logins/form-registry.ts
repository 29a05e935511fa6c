// The documents that hold an opted-in form. A frame's answer carries no origin, so each document
// first sends a message, which does, with a random token that its later answers must repeat.
import * as v from "valibot";
import { type FormDescription, FormDescriptionSchema, type Target } from "../../messages/index.ts";
import { Refused } from "../failure.ts";
import { kept } from "../session-value.ts";
import type { Platform } from "../platform.ts";
import { type Frame, releaseFault } from "../decision.ts";

export const FRAMES_PER_TAB = 16;

export interface FormFrame extends Frame {
  document: string;
  /** A pairing that the vault could not keep, and that ends with the document. */
  pairedId?: string;
}

export interface Found {
  frame: FormFrame;
  form: FormDescription;
}

export interface Forms {
  /** Resolves with true if the document is new. */
  add(frame: Frame, document: string): Promise<boolean>;
  /** The form that the user most likely means, as it is now. */
  inTab(tabId: number): Promise<Found | undefined>;
  /** The chosen form as it is now. Throws `Refused` if it may no longer have a secret. */
  locate(target: Target): Promise<Found>;
  pairForNow(frame: FormFrame, id: string): Promise<void>;
  forgetTab(tabId: number): Promise<void>;
}

export function createForms({ shell, session }: Pick<Platform, "shell" | "session">): Forms {
  /** The latest to be found or focused comes first. */
  const known = kept(session, "forms", { frames: [] as FormFrame[] });

  async function framesOf(tabId: number): Promise<FormFrame[]> {
    return (await known.read()).frames.filter((frame) => frame.tabId === tabId);
  }

  async function describe(frame: FormFrame): Promise<Found | undefined> {
    const answer = await shell.ask(frame, { type: "describe" });
    const { success, output: form } = v.safeParse(FormDescriptionSchema, answer);
    return success && form.document === frame.document ? { frame, form } : undefined;
  }

  async function likeliest(tabId: number): Promise<Found | undefined> {
    const answers = await Promise.all((await framesOf(tabId)).map(describe));
    const found = answers.filter((answer) => answer !== undefined);
    return (
      found.find(({ form }) => form.focused) ??
      found.find(({ frame }) => frame.origin === frame.topOrigin) ??
      found[0]
    );
  }

  return {
    add: (frame, document) =>
      known.update((state) => {
        const inTab = state.frames.filter(({ tabId }) => tabId === frame.tabId);
        const before = inTab.find(({ frameId }) => frameId === frame.frameId);
        // Subframes make way for each other, never for the tab's own page.
        const surplus = inTab.filter(({ frameId }) => frameId !== 0)[FRAMES_PER_TAB - 2];
        const same = before?.document === document && before.origin === frame.origin;
        const others = state.frames.filter((other) => other !== (before ?? surplus));
        state.frames = [same ? before : { ...frame, document }, ...others];
        return !same;
      }),

    async inTab(tabId) {
      const found = await likeliest(tabId);
      if (found) return found;
      await shell.scan(tabId);
      return likeliest(tabId);
    },

    async locate(target) {
      const frame = (await framesOf(target.tabId)).find((each) => each.frameId === target.frameId);
      const found = frame && (await describe(frame));
      if (!found) throw new Refused("changed");
      const fault = releaseFault(target, found.frame, found.form);
      if (fault) throw new Refused(fault);
      return found;
    },

    pairForNow: (frame, id) =>
      known.update(() => {
        frame.pairedId = id;
      }),

    async forgetTab(tabId) {
      if ((await framesOf(tabId)).length === 0) return;
      await known.update((state) => {
        state.frames = state.frames.filter((frame) => frame.tabId !== tabId);
      });
    },
  };
}
