import vue from "@vitejs/plugin-vue";
import { Site } from "clipaha/server";
import { defineConfig } from "vite";
import { sessionApi } from "../session-api.ts";

export default defineConfig({
  plugins: [vue(), sessionApi(new Site({ id: "localhost", level: "low" }))],
});
