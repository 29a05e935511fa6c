import { useLayoutEffect, useState } from "preact/hooks";

/**
 * What `load` resolves with, and until then its last value or undefined. It is called again when
 * one of `inputs` changes, and the answer for earlier inputs is then ignored.
 */
export function useLoaded<Value>(load: () => Promise<Value>, inputs: unknown[]): Value | undefined {
  const [value, setValue] = useState<Value>();
  useLayoutEffect(() => {
    let wanted = true;
    void load().then((loaded) => wanted && setValue(loaded));
    return () => void (wanted = false);
  }, inputs);
  return value;
}
