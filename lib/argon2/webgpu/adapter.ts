/// <reference types="@webgpu/types" />

/** Resolves to the adapter that the WebGPU engine would use, or to null if there is none. */
export async function requestGpuAdapter(): Promise<GPUAdapter | null> {
  return "gpu" in navigator
    ? navigator.gpu.requestAdapter({ powerPreference: "high-performance" })
    : null;
}
