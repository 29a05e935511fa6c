// How the extension's pages talk to the background. It imports no schema, so the popup opens fast.
import browser from "webextension-polyfill";
import type { Notice, Outcome, ReplyTo, UiRequest } from "./ui.ts";

/** Never rejects: a background that cannot be reached is the failure `failed`. */
export async function send<Request extends UiRequest>(
  request: Request,
): Promise<Outcome<ReplyTo<Request["type"]>>> {
  const outcome = await browser.runtime
    .sendMessage<Request, Outcome<ReplyTo<Request["type"]>> | undefined>(request)
    .catch(() => undefined);
  return outcome ?? { ok: false, error: { code: "failed" } };
}

/** Calls `listener` with each of the background's notices of this type. */
export function onNotice<Type extends Notice["type"]>(
  type: Type,
  listener: (notice: Notice & { type: Type }) => void,
): void {
  browser.runtime.onMessage.addListener(
    (message: unknown, sender: browser.Runtime.MessageSender) => {
      // Open pages also hear what content scripts and other pages send to the background.
      const notice = message as Notice & { type: Type };
      if (!sender.tab && notice.type === type) listener(notice);
    },
  );
}
