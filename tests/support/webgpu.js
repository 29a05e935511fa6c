// A page that runs the engines on Chromium's software adapter, and watches what WebGPU is told.

import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "../../scripts/shell.js";
import { launch } from "./browsers.ts";
import { serve } from "./serve.ts";

/** Runs in the page. */
function watchGpu() {
  const gpu = (self.gpu = { buffers: [], written: [], devices: [], dispatches: 0 });
  /** Calls `hook` in place of a method, with the object and a function that calls the original. */
  self.intercept = (type, method, hook) => {
    const original = type.prototype[method];
    type.prototype[method] = function (...args) {
      return hook(this, (...changed) => original.apply(this, changed), ...args);
    };
  };
  if (!self.GPUDevice) return;
  const { intercept, GPUComputePassEncoder, GPUDevice, GPUQueue } = self;
  intercept(GPUDevice, "createBuffer", (device, create, descriptor) => {
    if (!gpu.devices.includes(device)) gpu.devices.push(device);
    gpu.buffers.push(create(descriptor));
    return gpu.buffers.at(-1);
  });
  intercept(GPUQueue, "writeBuffer", (_, write, ...args) => {
    gpu.written.push(String.fromCharCode(...args[2]));
    write(...args);
  });
  intercept(GPUComputePassEncoder, "dispatchWorkgroups", (_, dispatch, count) => {
    gpu.dispatches++;
    dispatch(count);
  });
}

/**
 * In the page, `Clipaha` is the page script and `argon2` a pool that takes any parameters. `open`
 * loads it afresh, with bindings of at most `bindingKiB`.
 */
export async function startGpuPage(name) {
  const { outputFiles } = await build({
    stdin: {
      contents: `import { gpuFirst } from "./gpu-first.ts";
        import { createArgon2 } from "./index.ts";
        self.argon2 = createArgon2({
          workers: [() => new Worker("/clipaha.js")],
          locate: (file) => "/" + file,
        }, gpuFirst);`,
      resolveDir: join(ROOT, "lib/argon2"),
    },
    bundle: true,
    write: false,
  });
  const site = await serve(
    {
      "/": '<script src="/clipaha.js"></script><script src="/pool.js"></script>',
      "/pool.js": outputFiles[0].text,
    },
    { headers: { "Cache-Control": "no-store" } },
  );
  const browser = await launch(name, {
    args: name === "chromium" ? ["--enable-unsafe-webgpu"] : [],
    prefs: { "dom.webgpu.enabled": false },
  });
  const page = await browser.newPage();

  async function open(bindingKiB) {
    await page.goto(site.url());
    await page.evaluate(watchGpu);
    if (!bindingKiB) return;
    // The adapter reports less than it has, so a binding over the limit must be refused by hand.
    await page.evaluate((value) => {
      const { intercept, GPUDevice, GPUSupportedLimits } = self;
      Object.defineProperty(GPUSupportedLimits.prototype, "maxStorageBufferBindingSize", { value });
      intercept(GPUDevice, "createBindGroup", (_, create, descriptor) => {
        if (descriptor.entries.some(({ resource }) => resource.buffer.size > value)) throw Error();
        return create(descriptor);
      });
    }, bindingKiB * 1024);
  }
  return { page, site, open, close: () => Promise.all([browser.close(), site.close()]) };
}
