// A SOCKS5 proxy (RFC 1928) that leads every host name to this machine. WebKit has no switch for that.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";

const NO_AUTHENTICATION = Uint8Array.of(5, 0);
const CONNECTED = Uint8Array.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0);

async function relay(client: Socket): Promise<void> {
  await once(client, "data");
  client.write(NO_AUTHENTICATION);
  const [request] = (await once(client, "data")) as [Buffer];
  const port = request.readUInt16BE(request.length - 2);
  const server = connect({ host: "127.0.0.1", port, noDelay: true });
  await once(server, "connect");
  client.write(CONNECTED);
  await pipeline(client, server, client);
}

export async function startLoopbackProxy(): Promise<{ port: number; stop(): void }> {
  const proxy = createServer({ noDelay: true }, (client) => {
    const drop = () => client.destroy();
    relay(client.on("error", drop)).catch(drop);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return { port: (proxy.address() as AddressInfo).port, stop: () => void proxy.close() };
}
