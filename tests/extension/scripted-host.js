import { createHost } from "../../extension/host/index.ts";

/** A host over ports that a test drives. `respond`, if given, answers each request at once. */
export function scriptedHost(respond) {
  const ports = [];
  const sent = [];

  function connect() {
    const port = {
      open: true,
      onMessage: { addListener: (listener) => (port.reply = listener) },
      onDisconnect: {
        addListener(listener) {
          port.end = (message) => {
            port.error = { message };
            listener();
          };
        },
      },
      disconnect: () => (port.open = false),
      postMessage(request) {
        sent.push(request);
        if (respond) port.reply(respond(request));
      },
    };
    ports.push(port);
    return port;
  }

  return { host: createHost({ connect, lastError: () => undefined }), ports, sent };
}
