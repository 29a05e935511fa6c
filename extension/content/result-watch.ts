// A router swaps the next page into this document, so after a submission we watch for its report.
import { watchForReport } from "../../lib/form/result.ts";
import { forgetFills } from "./autofill.ts";
import { tell } from "./background-client.ts";

let stopWatching: (() => void) | undefined;

export function watchForResult(): void {
  stopWatching?.();
  stopWatching = watchForReport(({ accepted }) => reportResult(accepted));
}

export function reportResult(accepted: boolean): void {
  stopWatching?.();
  forgetFills();
  void tell({ type: "result", accepted });
}
