/** What an install may be asked for. */
import { minorOf } from "./release.ts";

export const INSTALL = "install libtensorflow";

/** The version that a conda client installs unless another is asked for. */
export const DEFAULT_VERSION = "2.19.1";
const OLDEST_MINOR = 15;

/** Which build to install, and whom to tell how it goes. */
export interface InstallOptions {
  /** A full version, such as "2.18.0". */
  version?: string;
  /** The CUDA build. */
  gpu?: boolean;
  /** Download TensorFlow's archive even if there is a conda client. */
  archive?: boolean;
  /** The archive's checksum, in hexadecimal. Implies `archive`. */
  sha256?: string;
  /** Told of each step, in a line. */
  onMessage?: (message: string) => void;
  /** Told how many bytes of an archive have come, and how many will if the server said. */
  onProgress?: (received: number, total: number | undefined) => void;
}

export function wantsArchive({ archive, sha256 }: InstallOptions): boolean {
  return archive === true || sha256 !== undefined;
}

/** What is wrong with the options, if anything. */
export function faultOf({ version, sha256 }: InstallOptions): string | undefined {
  if (version !== undefined && !(/^2\.\d+\.\d+$/.test(version) && minorOf(version) >= OLDEST_MINOR)) {
    return `the version is ${JSON.stringify(version)}. Give a full one from 2.${OLDEST_MINOR}.0 on, such as ${DEFAULT_VERSION}`;
  }
  if (sha256 !== undefined && !/^[\da-f]{64}$/i.test(sha256)) return "a sha256 must be 64 hexadecimal digits";
  return undefined;
}
