// The gate behind a real proxy, set up by the commands of docs/gate.md, with two applications.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { ROOT } from "../../scripts/shell.js";
import { output } from "./packages.ts";
import { freePort, scratch, start, until } from "./processes.ts";

const GATE = join(ROOT, ".venv/bin/clipaha-gate");
const HOSTS = ["auth.gate.test", "wiki.test", "photos.example"];

/** What each proxy needs around the printed configuration, which listens on loopback only. */
const PROXIES = {
  nginx(printed) {
    const kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    const file = `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
      http { access_log off; ${kinds.map((kind) => `${kind}_temp_path .;`).join(" ")}
      ${printed.replaceAll(/^( +listen) /gm, "$1 127.0.0.1:")} }`;
    return { file, args: ["-e", "stderr", "-p", ".", "-c", "clipaha-gate.yml"] };
  },
  caddy: (printed) => ({
    file: `{\nadmin off\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n${printed}`,
    args: ["run", "--adapter=caddyfile", "--config=clipaha-gate.yml"],
  }),
  traefik: (printed) => ({
    file: printed,
    args: [
      ...printed.match(/(?<=^# +)--.*/gm).map((flag) => flag.replace("=:", "=127.0.0.1:")),
      ...["--global.checkNewVersion=false", "--log.level=INFO"],
    ],
  }),
};

/** Answers with what it was sent, and greets a WebSocket with the user's name. */
async function startApplication(name) {
  const seen = [];
  const server = createServer(async (incoming, outgoing) => {
    const { url, headers } = incoming;
    let bytes = 0;
    for await (const chunk of incoming) bytes += chunk.length;
    seen.push({ url, headers });
    const [user, underscored] = [headers["remote-user"], headers.remote_user];
    outgoing.setHeader("Content-Type", "text/plain");
    outgoing.end(JSON.stringify({ name, user, underscored, url, bytes }));
  });
  new WebSocketServer({ server }).on("connection", (socket, { headers }) => {
    socket.send(`hello ${headers["remote-user"]}`);
    socket.close();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { seen, server, address: `127.0.0.1:${server.address().port}` };
}

export async function startGate(proxyName) {
  const folder = scratch();
  const [certificate, key, data] = ["tls.pem", "tls.key", "data"].map((name) => join(folder, name));
  const make = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test";
  const names = `subjectAltName=${HOSTS.map((host) => `DNS:${host}`).join()}`;
  const files = ["-out", certificate, "-keyout", key];
  await output(folder, "openssl", ...make.split(" "), "-addext", names, ...files);

  const port = await freePort();
  const [url, wiki, photos] = HOSTS.map((host) => `https://${host}:${port}`);
  const apps = await Promise.all(["wiki", "photos"].map(startApplication));
  const flags = [`--url=${url}`, `--protect=${wiki}`, `--protect=${photos}=ann`, "--level=low"];
  const gate = await start(GATE, [`--data=${data}`, ...flags, "--port=0"], { ready: /listens at/ });
  const command = async (...args) => (await output(folder, GATE, `--data=${data}`, ...args)).trim();

  const upstreams = apps.map(({ address }) => address);
  const printed = await command("config", proxyName, ...upstreams, "--tls", certificate, key);
  const { file, args } = PROXIES[proxyName](printed);
  writeFileSync(join(folder, "clipaha-gate.yml"), file);
  const env = { XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder };
  const proxy = await start(proxyName, args, { ready: /./, cwd: folder, env });

  /** A program's request through the proxy. */
  async function send(address, { headers, body, path } = {}) {
    const { host, hostname, pathname, search } = new URL(address);
    const sent = request({
      ...{ host: "127.0.0.1", port, servername: hostname, ca: readFileSync(certificate) },
      ...{ method: body ? "PUT" : "GET", path: path ?? pathname + search, agent: false },
      headers: { host, ...headers },
    });
    const [answer] = await once(sent.end(body), "response");
    return { status: answer.statusCode, headers: answer.headers, text: await text(answer) };
  }

  async function stop() {
    await Promise.all([proxy.stop(), gate.stop()]);
    for (const { server } of apps) server.close().closeAllConnections();
  }

  try {
    await until(async () => (await send(`${url}/login`).catch(() => ({}))).status === 200);
  } catch (cause) {
    await stop();
    throw new Error(proxy.output(), { cause });
  }
  const seen = () => apps.map((app) => app.seen);
  return { url, wiki, photos, data, command, send, seen, gate, stop };
}
