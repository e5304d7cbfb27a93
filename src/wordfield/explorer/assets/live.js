import { liveSource } from "./data/live.js";
import { start } from "./page/app.js";

start(liveSource());
