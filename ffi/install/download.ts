import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { TensorFlowError } from "../error.ts";

const STALL_SECONDS = 60;

/** Told how many bytes have come, and how many will if the server said. */
export type ProgressListener = (received: number, total: number | undefined) => void;

/** What to check a download against, and whom to tell about it. */
export interface DownloadOptions {
  sha256?: string;
  onProgress?: ProgressListener;
}

/** A URL as it may be printed: a mirror's password or token does not belong in a log. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}

/** Streams a URL into a new file, and throws unless it is whole and matches every checksum known for it. */
export async function download(url: URL, path: string, options: DownloadOptions = {}): Promise<void> {
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(), STALL_SECONDS * 1000);
  const file = await open(path, "wx");
  const hashes = { sha256: createHash("sha256"), md5: createHash("md5") };
  let received = 0;
  let response: Response | undefined;
  try {
    response = await request(url, stall.signal);
    const total = Number(response.headers.get("content-length")) || undefined;
    for await (const chunk of response.body ?? []) {
      timer.refresh();
      await file.appendFile(chunk);
      for (const hash of Object.values(hashes)) hash.update(chunk);
      received += chunk.length;
      options.onProgress?.(received, total);
    }
    if (total && received < total) throw new Error(`${total} were announced`);
  } catch (cause) {
    if (cause instanceof TensorFlowError) throw cause;
    const what = response ? `it stopped after ${received} bytes` : "the server cannot be reached";
    const why = stall.signal.aborted ? `nothing came for ${STALL_SECONDS} s` : (cause as Error).message;
    const message = `Cannot download ${shown(url)}: ${what} (${why}). Try again, or set TFI_MIRROR`;
    throw new TensorFlowError("UNAVAILABLE", message, { cause });
  } finally {
    clearTimeout(timer);
    await file.close();
  }

  const expected = { sha256: options.sha256?.toLowerCase(), md5: announcedMd5(response.headers) };
  for (const algorithm of ["sha256", "md5"] as const) {
    const actual = hashes[algorithm].digest("hex");
    if (expected[algorithm] === undefined || expected[algorithm] === actual) continue;
    throw new TensorFlowError(
      "DATA_LOSS",
      `Cannot download ${shown(url)}: its ${algorithm} checksum is ${actual}, not ${expected[algorithm]}. ` +
        "Try again. If the mirror holds a build of your own, give its checksum with --sha256",
    );
  }
}

async function request(url: URL, signal: AbortSignal): Promise<Response> {
  const headers = new Headers({ "accept-encoding": "identity" });
  if (url.username || url.password) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set("authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
  }
  const response = await fetch(shown(url) + url.search, { headers, signal });
  if (response.ok) return response;
  await response.body?.cancel();
  const { status } = response;
  throw new TensorFlowError(
    status === 404 ? "NOT_FOUND" : status === 401 || status === 403 ? "PERMISSION_DENIED" : "UNAVAILABLE",
    `Cannot download ${shown(url)}: the server answered ${status}. ` +
      "Check the version and TFI_MIRROR, or put micromamba, mamba or conda on PATH to install from conda-forge",
  );
}

/** Google's storage states each file's MD5, as in `x-goog-hash: crc32c=..., md5=...`. */
function announcedMd5(headers: Headers): string | undefined {
  const base64 = headers.get("x-goog-hash")?.match(/\bmd5=([\w+/=]+)/)?.[1];
  return base64 && Buffer.from(base64, "base64").toString("hex");
}
