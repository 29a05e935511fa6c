import { Site } from "clipaha/server";
import { defineConfig } from "vite";
import { sessionApi } from "../session-api.ts";

export default defineConfig({ plugins: [sessionApi(new Site({ id: "localhost", level: "low" }))] });
