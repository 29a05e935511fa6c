// The entry of a worker in Node, whose port works as a browser's does.

import { parentPort } from "node:worker_threads";
import { type WorkerPort, serve } from "./serve.ts";

serve(parentPort as unknown as WorkerPort);
