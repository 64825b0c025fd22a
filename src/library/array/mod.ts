export { type FillOptions, ones, range, zeros } from "./fill.ts";
