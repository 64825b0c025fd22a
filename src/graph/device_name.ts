import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";

const PART = /^(job:[\w*-]+|(replica|task|cpu|gpu|CPU|GPU):(\d+|\*)|device:[A-Za-z]\w*(:(\d+|\*))?)$/;

/** A whole or partial device name, as a node holds it. The device need not exist on this machine. */
export function checkDeviceName(name: unknown, attempt: string): string {
  if (name === "") return name;
  const parts = typeof name === "string" ? name.replace(/^\//, "").split("/") : [""];
  const full = parts.map((part) => (/^[A-Z][A-Z_]*(:|$)/.test(part) ? `device:${part}` : part));
  if (full.every((part) => PART.test(part))) return `/${full.join("/")}`;
  throw invalid(`Cannot ${attempt}: ${show(name)} is not the name of a device, such as "CPU:0"`);
}
