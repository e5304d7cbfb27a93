import { savedSource } from "./data/saved.js";
import { start } from "./page/app.js";

start(savedSource());
