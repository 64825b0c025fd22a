// Which archives TensorFlow publishes, and where.
import process from "node:process";
import { TensorFlowError } from "../error.ts";
import type { Platform } from "../platform.ts";

const DEFAULT_MIRROR = "https://storage.googleapis.com/tensorflow";

/** The newest archive of each kind. TensorFlow stopped publishing them after 2.18. */
const NEWEST: Record<string, string> = {
  "cpu-linux-x86_64": "2.18.1",
  "gpu-linux-x86_64": "2.18.0",
  "cpu-darwin-arm64": "2.18.0",
  "cpu-darwin-x86_64": "2.16.2",
};

/** TensorFlow publishes no checksums. These are the ones that other packagers pin for the same files. */
const SHA256: Record<string, string> = {
  "versions/2.18.1/libtensorflow-cpu-linux-x86_64.tar.gz":
    "b692795f3ad198c531b02aeb2bc8146568d24aaf6a5dbf5faa43907c4028fd73",
  "versions/2.18.0/libtensorflow-gpu-linux-x86_64.tar.gz":
    "6ca25aae03548cf76f6f68f00bdf53ec39710f08cee23bf6419b9e6e27feca5c",
  "versions/2.16.2/libtensorflow-cpu-darwin-x86_64.tar.gz":
    "26b17967afbe99ef89c16f59b366d62b14c55c5c583af6e70aed8c3b3147ee9f",
  "versions/2.18.0/libtensorflow-cpu-linux-x86_64.tar.gz":
    "605bfcb370c7e7ec981eabada880f60784e3de018395be95c95c3e5592c3d9a2",
  "versions/2.18.0/libtensorflow-cpu-darwin-arm64.tar.gz":
    "462257d2792730dcb131fcf21bc826192ae5a2c418535f6347d051f10fc8be8a",
};

/** One of TensorFlow's own archives. */
export interface Release {
  readonly version: string;
  readonly url: URL;
  readonly sha256?: string;
}

/** The archive of a version, or the newest there is. Throws if TensorFlow has published none. */
export function findRelease(platform: Platform, options: { version?: string; gpu?: boolean } = {}): Release {
  const processor = platform.arch === "x64" ? "x86_64" : "arm64";
  const kind = `${options.gpu ? "gpu" : "cpu"}-${platform.os}-${processor}`;
  const newest = NEWEST[kind];
  const version = options.version ?? newest;
  const mirror = process.env.TFI_MIRROR;
  // A mirror may hold builds of its owner's, so there it is the server that says what exists.
  if (!version || (!mirror && (!newest || minorOf(version) > minorOf(newest)))) {
    const otherWay = newest
      ? `ask for --version ${newest}`
      : "run `pip install tensorflow` or `brew install libtensorflow`, whose libraries are found with no setting";
    throw new TensorFlowError(
      "NOT_FOUND",
      `Cannot install libtensorflow${version ? ` ${version}` : ""}: ` +
        `TensorFlow publishes no archive for ${kind}${newest ? ` after 2.${minorOf(newest)}` : ""}. ` +
        `Install from conda-forge, with micromamba, mamba or conda on PATH, or ${otherWay}`,
    );
  }
  // Up to 2.15 the archives lay in one folder, with the version in their names.
  const path =
    minorOf(version) > 15
      ? `versions/${version}/libtensorflow-${kind}.tar.gz`
      : `libtensorflow/libtensorflow-${kind}-${version}.tar.gz`;
  return { version, url: urlOf(path, mirror || DEFAULT_MIRROR), sha256: SHA256[path] };
}

/** The 19 of "2.19.1". */
export function minorOf(version: string): number {
  return Number(version.split(".")[1]);
}

function urlOf(path: string, mirror: string): URL {
  const url = URL.canParse(mirror) ? new URL(mirror) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new TensorFlowError(
      "INVALID_ARGUMENT",
      "Cannot install libtensorflow: TFI_MIRROR must be a URL that starts with https:// or http://",
    );
  }
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${path}`;
  return url;
}
