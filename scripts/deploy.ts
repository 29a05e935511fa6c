// npm run deploy: compiles the ESP8266 code and copies it to a board.
import { runTool } from "./esp8266.ts";

await runTool("deploy");
