/** Downloads the files of one model, within one limit on their size. */
import { Buffer } from "node:buffer";
import { cannot, TensorFlowError } from "../../../ffi/error.ts";

export interface DownloadOptions {
  readonly headers: Headers;
  readonly signal: AbortSignal;
  readonly maxBytes: number;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const CODES: Readonly<Record<number, TensorFlowError["code"]>> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  410: "NOT_FOUND",
};

export const isHttp = ({ protocol }: URL): boolean => protocol === "http:" || protocol === "https:";

/** With no query, which may hold a token. */
export const showUrl = ({ origin, pathname }: URL): string => origin + pathname;

export class Downloader {
  readonly #options: DownloadOptions;
  #received = 0;

  constructor(options: DownloadOptions) {
    this.#options = options;
  }

  async get(url: URL): Promise<Uint8Array> {
    const { signal } = this.#options;
    const attempt = `fetch ${showUrl(url)}`;
    try {
      const response = await this.#request(url, attempt);
      if (response.ok) return await this.#read(response, attempt);
      await response.body?.cancel();
      const code = CODES[response.status] ?? "UNAVAILABLE";
      throw cannot(attempt, `the server answered ${response.status} ${response.statusText}`.trim(), { code });
    } catch (cause) {
      signal.throwIfAborted();
      if (cause instanceof TensorFlowError) throw cause;
      const { message } = ((cause as Error).cause ?? cause) as Error;
      throw cannot(attempt, String(message).replaceAll(url.search, ""), { code: "UNAVAILABLE", cause });
    }
  }

  /** Redirects are followed here, as `fetch` would hand most headers on to another origin. */
  async #request(first: URL, attempt: string): Promise<Response> {
    const { headers, signal } = this.#options;
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const isOwn = url.origin === first.origin;
      const response = await fetch(url, { signal, redirect: "manual", headers: isOwn ? headers : {} });
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (!location) return response;
      await response.body?.cancel();
      const next = new URL(location, url);
      if (!isHttp(next) || (url.protocol === "https:" && next.protocol !== "https:"))
        throw cannot(attempt, `the server redirects from ${url.protocol} to ${next.protocol}`);
      url = next;
    }
    throw cannot(attempt, `the server redirects more than ${MAX_REDIRECTS} times`, { code: "UNAVAILABLE" });
  }

  async #read({ headers, body }: Response, attempt: string): Promise<Uint8Array> {
    const { maxBytes } = this.#options;
    const checkRoom = (bytes: number) => {
      if (!(this.#received + bytes > maxBytes)) return;
      const reason = `the model takes over ${maxBytes} bytes, which is the limit. Raise maxBytes`;
      throw cannot(attempt, reason, { code: "RESOURCE_EXHAUSTED" });
    };
    checkRoom(Number(headers.get("content-length")));
    const chunks: Uint8Array[] = [];
    for await (const chunk of body ?? []) {
      checkRoom(chunk.length);
      this.#received += chunk.length;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }
}
