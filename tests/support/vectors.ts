import { readFileSync } from "node:fs";
import type Vectors from "../vectors.json";

const file = new URL("../vectors.json", import.meta.url);

export const vectors = JSON.parse(readFileSync(file, "utf8")) as typeof Vectors;
