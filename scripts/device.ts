// npm run device: the ESP8266 code on MicroPython's unix port.
import { runTool } from "./esp8266.ts";
import { installPrograms } from "./programs.ts";
import { StepFailed } from "./shell.js";

const [advice] = installPrograms(["micropython"]);
if (advice) throw new StepFailed(advice);
await runTool("deploy.unix");
