// A session of the W3C's WebDriver protocol.
import pLimit from "p-limit";

export interface Session {
  version: string;
  /**
   * Commands run one at a time, in order. One with a `tab` first turns to that tab. One with a
   * `patience` is given up after that many milliseconds, with a `TimeoutError`.
   */
  send<T>(command: string, body?: object, tab?: string, patience?: number): Promise<T>;
}

/** `command` is a method and a path, such as "POST /url". */
async function call<T>(
  base: string,
  command: string,
  body?: object,
  patience?: number,
): Promise<T> {
  const [method, path = ""] = command.split(" ");
  const signal = patience ? AbortSignal.timeout(patience) : null;
  const response = await fetch(base + path, { method, body: JSON.stringify(body), signal });
  const { value } = (await response.json()) as { value: T & { error: string; message: string } };
  if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

export async function openSession(driver: string, alwaysMatch: object): Promise<Session> {
  const { sessionId, capabilities } = await call<{
    sessionId: string;
    capabilities: { browserVersion: string };
  }>(driver, "POST /session", { capabilities: { alwaysMatch } });
  const base = `${driver}/session/${sessionId}`;
  const inTurn = pLimit(1);
  let front: string | undefined;
  return {
    version: capabilities.browserVersion,
    send: (command, body, tab, patience) =>
      inTurn(async () => {
        if (tab && tab !== front) await call(base, "POST /window", { handle: (front = tab) });
        return call(base, command, body, patience);
      }),
  };
}
