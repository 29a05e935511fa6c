export type { ConfirmReason } from "../host/index.ts";
export * from "./content.ts";
export * from "./engine.ts";
export * from "./manager.ts";
export type * from "./state.ts";
export * from "./target.ts";
export * from "./ui.ts";
