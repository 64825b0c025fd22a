/** Opens libtensorflow, once, when the first of its functions is called. */
import { dirname, join } from "node:path";
import process from "node:process";
import { type Bound, type Declaration, declare } from "./declare.ts";
import { cannot, TensorFlowError } from "./error.ts";
import { isInCache } from "./install/cache.ts";
import { installAdvice, locateLibrary } from "./locate.ts";
import { cString } from "./memory.ts";
import { type CSignature, type Foreign, native } from "./runtime/native.ts";
import { libc } from "./symbols/libc.ts";

/** What must be settled before the library is opened. */
export const openOptions: {
  library?: string;
  /** The least severity to log, from 0 (info) to 3 (fatal). */
  minLogLevel?: number;
} = {};

/** Abseil's releases that TensorFlow has been built with. Its symbols carry the release's date. */
const ABSEIL_RELEASES = [20250512, 20230802, 20240722, 20240116, 20230125, 20250127, 20250814, 20260107];

const RTLD_LAZY = 1;

let openedPath: string | undefined;

export function isOpen(): boolean {
  return openedPath !== undefined;
}

/** The file that is in use. Opens it if need be. */
export function libraryPath(): string {
  openedPath ??= open();
  return openedPath;
}

function open(): string {
  native.checkPermissions();
  const path = locateLibrary(openOptions.library);
  const level =
    openOptions.minLogLevel ?? Number(process.env.TF_CPP_MIN_LOG_LEVEL?.match(/^[0-3]$/)?.[0] ?? 3);
  // Under Bun, a write to process.env does not reach C.
  libc.setenv(cString("TF_CPP_MIN_LOG_LEVEL"), cString(String(level)), 1);
  refuseSecondLibrary(path);
  pin(path);
  if (!native.bind(path, "TFE_Execute", { parameters: [], result: "void" })) {
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot use ${path}: it does not hold TensorFlow's C API. Choose libtensorflow itself, or run \`tfi install\``,
    );
  }
  setAbseilLogLevel(path, level);
  return path;
}

/** Two builds in one process would mix their parts, or abort as they register the same ops. */
function refuseSecondLibrary(path: string): void {
  if (process.platform !== "linux") return;
  const RTLD_NOLOAD = 4;
  const isLoaded = (name: string) => Boolean(libc.dlopen(cString(name), RTLD_LAZY | RTLD_NOLOAD));
  if (isLoaded(path) || !["libtensorflow.so.2", "libtensorflow_cc.so.2"].some(isLoaded)) return;
  throw new TensorFlowError(
    "FAILED_PRECONDITION",
    `Cannot open ${path}: this process already has another libtensorflow open. Give every thread the same library`,
  );
}

/** Loads the library for good: Deno would unload it with the last worker, which TensorFlow does not survive. */
function pin(path: string): void {
  const RTLD_NODELETE = process.platform === "darwin" ? 0x80 : 0x1000;
  libc.dlerror(); // Binding it later would clear the message.
  // It finds its dependencies beside the path that it is opened by, and conda's Python package holds only links.
  if (libc.dlopen(cString(native.realPath(path)), RTLD_LAZY | RTLD_NODELETE)) return;
  const cause = new Error(native.readCString(libc.dlerror()));
  const reason = `${cause.message}. ${cureFor(path, cause.message)}`;
  throw cannot(`open ${path}`, reason, { code: "FAILED_PRECONDITION", cause });
}

/** What to do about the loader's `complaint`. */
function cureFor(path: string, complaint: string): string {
  if (complaint.includes("executable stack")) {
    const repair = isInCache(path)
      ? "`tfi install` repairs it"
      : `\`patchelf --clear-execstack ${complaint.split(": ")[0]}\` repairs it`;
    return `Since glibc 2.41 that is refused: ${repair}, and GLIBC_TUNABLES=glibc.rtld.execstack=2 in the environment allows it.\n${installAdvice()}`;
  }
  if (/libstdc\+\+.*not found/.test(complaint) && !isInCache(path)) {
    const own = join(dirname(native.realPath(path)), "libstdc++.so.6");
    return `It needs a newer C++ library: if ${own} exists, set LD_PRELOAD to that.\n${installAdvice()}`;
  }
  return installAdvice();
}

/** Some of TensorFlow logs through Abseil, which does not read TF_CPP_MIN_LOG_LEVEL. */
function setAbseilLogLevel(path: string, level: number): void {
  for (const release of ABSEIL_RELEASES) {
    const name = `_ZN4absl12lts_${release}14SetMinLogLevelENS0_18LogSeverityAtLeastE`;
    const set = native.bind(path, name, { parameters: ["i32"], result: "void" });
    if (set) return void (set as (level: number) => void)(level);
  }
}

/** Whether this build of the library exports a function. */
export function hasSymbol(name: string): boolean {
  return native.bind(libraryPath(), name, { parameters: [], result: "void" }) !== undefined;
}

function bindSymbol(name: string, signature: CSignature): Foreign {
  const foreign = native.bind(libraryPath(), name, signature);
  if (foreign) return foreign;
  throw new TensorFlowError(
    "UNIMPLEMENTED",
    `Cannot call ${name}: ${libraryPath()} does not export it. Run \`tfi install\` to get a build that does`,
  );
}

/** Declares a group of libtensorflow's functions. */
export function symbols<const T extends Record<string, Declaration>>(declarations: T): Bound<T> {
  return declare(declarations, bindSymbol);
}
