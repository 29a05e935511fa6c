// A phone may grant memory that it does not have, and end the tab when the memory is used. No page
// can catch that. A submission must take the risk, but mere typing need not.

import type { MemoryRisk } from "./types.ts";

/** In sessionStorage, which outlives a tab's process: the KiB that workers hold, or that were too many. */
const NOTE = "clipaha-memory";
/** The most of a device's memory that typing may take. */
const SAFE_SHARE = 1 / 4;
const KIB_PER_GIB = 2 ** 20;

interface Tab extends Pick<Window, "sessionStorage" | "addEventListener"> {
  /** Only Chromium gives `deviceMemory`, in GiB and rounded to a power of two. */
  navigator: Navigator & { deviceMemory?: number };
}

/** Memory is unsafe if the device is small, or if as much or less was too much for this tab. */
export function tabMemoryRisk(tab: Tab): MemoryRisk {
  let heldKiB = 0;
  let fatalKiB: number | undefined;

  /** Storage may be forbidden or full, and a worker has none. Nothing is remembered then. */
  function withStorage<T>(use: (storage: Storage) => T): T | undefined {
    try {
      return use(tab.sessionStorage);
    } catch {
      return undefined;
    }
  }

  /** A note that an earlier page left says that its workers ran out of memory, or that the tab did. */
  const fatal = () =>
    (fatalKiB ??= Number(withStorage((storage) => storage.getItem(NOTE)) ?? Infinity));

  function note(memoryKiB: number) {
    withStorage((storage) =>
      memoryKiB < Infinity ? storage.setItem(NOTE, String(memoryKiB)) : storage.removeItem(NOTE),
    );
  }
  const noteFatal = () => note(fatal());

  return {
    isSafe(memoryKiB) {
      const deviceKiB = (tab.navigator.deviceMemory ?? Infinity) * KIB_PER_GIB;
      return memoryKiB <= deviceKiB * SAFE_SHARE && memoryKiB < fatal();
    },
    taken(memoryKiB) {
      heldKiB = memoryKiB;
      note(Math.min(heldKiB, fatal()));
      withStorage(() => tab.addEventListener("pagehide", noteFatal));
    },
    released(wasTooMuch) {
      if (wasTooMuch) fatalKiB = Math.min(heldKiB, fatal());
      else if (heldKiB >= fatal()) fatalKiB = Infinity;
      noteFatal();
    },
  };
}
