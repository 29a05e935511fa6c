// Tracks the documents that hold an opted-in form. The browser attaches an origin to a frame's
// messages, but not to its answers. So each document first sends a message with a random token, and
// its later answers must repeat that token.
import * as v from "valibot";
import type { Frame, LiveForm } from "../../decision.ts";
import { FormDescriptionSchema, type Target } from "../../messages/index.ts";
import type { BrowserApi, Needs } from "../platform.ts";
import { SessionValue } from "../session-value.ts";
import type { Tabs } from "../tabs.ts";

export const FRAMES_PER_TAB = 16;

interface FormFrame extends Frame {
  document: string;
}

export class FormRegistry {
  readonly #browser: BrowserApi;
  /** The latest to be found or focused comes first. */
  readonly #known: SessionValue<{ frames: FormFrame[] }>;

  constructor({ browser, session, tabs }: Needs<"browser" | "session"> & { tabs: Tabs }) {
    this.#browser = browser;
    this.#known = new SessionValue(session, "forms", { frames: [] as FormFrame[] });
    tabs.onEnd(({ tabId }) => (tabId === undefined ? this.#takeBackFills() : this.#forget(tabId)));
  }

  /** Resolves with true if the document is new. */
  add(frame: Frame, document: string): Promise<boolean> {
    return this.#known.update((state) => {
      const inTab = state.frames.filter(({ tabId }) => tabId === frame.tabId);
      const before = inTab.find(({ frameId }) => frameId === frame.frameId);
      // At the limit the oldest subframe is forgotten. The tab's top frame never is.
      const surplus = inTab.filter(({ frameId }) => frameId !== 0)[FRAMES_PER_TAB - 2];
      const same = before?.document === document && before.origin === frame.origin;
      const others = state.frames.filter((other) => other !== (before ?? surplus));
      const pairedId = same ? before.pairedId : undefined;
      state.frames = [{ ...frame, document, pairedId }, ...others];
      return !same;
    });
  }

  /** The form that the user most likely means, as it is now. */
  async inTab(tabId: number): Promise<LiveForm | undefined> {
    const found = await this.#likeliest(tabId);
    if (found) return found;
    await this.#browser.scan(tabId);
    return this.#likeliest(tabId);
  }

  /** The form that the frame shows now, which need not be the one that it showed before. */
  async inFrame(where: Pick<Target, "tabId" | "frameId">): Promise<LiveForm | undefined> {
    const frames = await this.#framesOf(where.tabId);
    const frame = frames.find(({ frameId }) => frameId === where.frameId);
    return frame && this.#describe(frame);
  }

  /** Pairs the id with the target's document only. The pairing ends with that document. */
  pairForNow({ tabId, document, origin, id }: Target): Promise<void> {
    return this.#known.update(({ frames }) => {
      const frame = frames.find(
        (each) => each.tabId === tabId && each.document === document && each.origin === origin,
      );
      if (frame) frame.pairedId = id;
    });
  }

  /**
   * Tells every frame to drop the hashes that wait in its forms, without awaiting their answers.
   */
  async #takeBackFills(): Promise<void> {
    const { frames } = await this.#known.read();
    for (const frame of frames) void this.#browser.ask(frame, { type: "forget" });
  }

  async #forget(tabId: number): Promise<void> {
    if ((await this.#framesOf(tabId)).length === 0) return;
    await this.#known.update((state) => {
      state.frames = state.frames.filter((frame) => frame.tabId !== tabId);
    });
  }

  async #framesOf(tabId: number): Promise<FormFrame[]> {
    return (await this.#known.read()).frames.filter((frame) => frame.tabId === tabId);
  }

  async #describe(frame: FormFrame): Promise<LiveForm | undefined> {
    const answer = await this.#browser.ask(frame, { type: "describe" });
    const { success, output: form } = v.safeParse(FormDescriptionSchema, answer);
    return success && form.document === frame.document ? { frame, form } : undefined;
  }

  async #likeliest(tabId: number): Promise<LiveForm | undefined> {
    const frames = await this.#framesOf(tabId);
    const answers = await Promise.all(frames.map((frame) => this.#describe(frame)));
    const found = answers.filter((answer) => answer !== undefined);
    return (
      found.find(({ form }) => form.focused) ??
      found.find(({ frame }) => frame.origin === frame.topOrigin) ??
      found[0]
    );
  }
}
