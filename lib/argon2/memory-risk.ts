// A phone may grant memory that it does not have, and end the tab when the memory is used. No page
// can catch that. A submission must take the risk, but mere typing need not.

import type { MemoryRisk } from "./types.ts";

/** In sessionStorage, which outlives a tab's process: a note of the KiB that workers hold. */
const IN_USE = "clipaha-memory";
/** The most of a device's memory that typing may take. */
const SAFE_SHARE = 1 / 4;
const KIB_PER_GIB = 2 ** 20;

interface Tab extends Pick<Window, "sessionStorage" | "addEventListener"> {
  /** Only Chromium gives `deviceMemory`, in GiB and rounded to a power of two. */
  navigator: Navigator & { deviceMemory?: number };
}

/** Memory is unsafe if the device is small, or if as much or less was too much for this tab. */
export function tabMemoryRisk(tab: Tab): MemoryRisk {
  let heldKiB: number | undefined;

  /** Storage may be forbidden or full, and a worker has none. Nothing is remembered then. */
  function withStorage<T>(use: (storage: Storage) => T): T | undefined {
    try {
      return use(tab.sessionStorage);
    } catch {
      return undefined;
    }
  }

  const removeNote = () => withStorage((storage) => storage.removeItem(IN_USE));

  return {
    isSafe(memoryKiB) {
      const deviceKiB = (tab.navigator.deviceMemory ?? Infinity) * KIB_PER_GIB;
      // A note that outlives its workers says that they ran out of memory, or that the tab did.
      const fatalKiB = heldKiB ? undefined : withStorage((storage) => storage.getItem(IN_USE));
      return memoryKiB <= deviceKiB * SAFE_SHARE && memoryKiB < Number(fatalKiB ?? Infinity);
    },
    taken(memoryKiB) {
      heldKiB = memoryKiB;
      withStorage((storage) => {
        storage.setItem(IN_USE, String(memoryKiB));
        tab.addEventListener("pagehide", removeNote);
      });
    },
    released(wasTooMuch) {
      heldKiB = undefined;
      if (!wasTooMuch) removeNote();
    },
  };
}
