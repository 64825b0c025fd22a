/** Models over HTTP. */
import { cannot, TensorFlowError } from "../../../ffi/error.ts";
import { LIMITS } from "../../../meta/limits.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger, checkOptions, refuseStray } from "../../base/options.ts";
import { contentOf, FileSet } from "../files/named_file.ts";
import type { LoadModelOptions } from "../formats/registry.ts";
import { loadFile, loadOptions } from "../load.ts";
import type { Model } from "../model.ts";
import { headOf, type ModelFile } from "../model_file.ts";
import { fetchCompanions } from "./companions.ts";
import { Downloader, isHttp, showUrl } from "./download.ts";

/** The options of `fetchModel`: those of `loadModel`, and these. */
export interface FetchModelOptions extends LoadModelOptions {
  /** Stops the download, which rejects with its reason. */
  signal?: AbortSignal;
  /** Sent with each request to the model's own origin, and to no other. */
  headers?: Headers | Readonly<Record<string, string>>;
  /** The most bytes in all of its files. By default 2 GiB. */
  maxBytes?: number;
}

const ATTEMPT = "fetch a model";
/** What a folder's URL stands for, in the order in which they are tried. */
const MAIN_FILES = ["model.json", "saved_model.pb"];
const AT_ONCE = 4;

/**
 * Downloads a model and loads it. `url` names its `model.json`, `saved_model.pb`, Keras file or frozen graph,
 * or ends in a slash for the folder of one of the first two. Its other files come from the same folder.
 *
 * @example
 * ```ts ignore
 * using model = await tf.fetchModel("https://example.com/faces/model.json", {
 *   signal: AbortSignal.timeout(60_000),
 * });
 * ```
 */
export async function fetchModel(
  url: string | URL,
  options: FetchModelOptions = {},
  ...stray: []
): Promise<Model> {
  checkOptions(ATTEMPT, options, [...loadOptions(), "signal", "headers", "maxBytes"]);
  refuseStray(ATTEMPT, [url, options], stray);
  const { signal, headers, maxBytes = LIMITS.messageBytes, ...loading } = options;
  if (signal !== undefined && !(signal instanceof AbortSignal))
    throw cannot(ATTEMPT, `signal must be an AbortSignal, not ${show(signal)}`);
  const ending = new AbortController();
  const downloader = new Downloader({
    headers: headersOf(headers),
    signal: AbortSignal.any([ending.signal, ...(signal ? [signal] : [])]),
    maxBytes: checkInteger(ATTEMPT, "maxBytes", maxBytes, [1]),
  });
  try {
    return loadFile(await download(httpUrl(url), downloader, loading), loading);
  } finally {
    // One file's failure stops the others.
    ending.abort();
  }
}

function headersOf(given: FetchModelOptions["headers"]): Headers {
  try {
    return new Headers(given);
  } catch (cause) {
    throw cannot(ATTEMPT, "headers must be valid HTTP headers, by name", { cause });
  }
}

function httpUrl(given: string | URL): URL {
  const url = URL.parse(String(given));
  if (!url || !isHttp(url))
    throw cannot(
      ATTEMPT,
      `${show(String(given))} is not an http: or https: URL. For a path, use tf.loadModel`,
    );
  if (url.username || url.password) throw cannot(ATTEMPT, "its URL holds a password. Give that in headers");
  return url;
}

async function download(url: URL, downloader: Downloader, { tags }: LoadModelOptions): Promise<ModelFile> {
  const files = new FileSet(showUrl(new URL(".", url)).slice(0, -1));
  const fetchFile = async (path: string) => {
    // The set refuses a path that leads out of it. Once escaped, none means more than a file's name.
    files.root().child(path);
    // Hubs choose the format, and stores grant access, by the query.
    const address = new URL(`./${path.split("/").map(encodeURIComponent).join("/")}${url.search}`, url);
    return files.add(path, contentOf(await downloader.get(address)));
  };
  const fetchFiles = async (paths: readonly string[]) => {
    const queue = new Set(paths).values();
    const work = async () => {
      for (const path of queue) await fetchFile(path);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  };
  const name = url.pathname.split("/").at(-1);
  const main = name ? files.add(name, contentOf(await downloader.get(url))) : await firstOf(url, fetchFile);
  if (/^\s*<(!doctype html|html)/i.test(new TextDecoder().decode(headOf(main))))
    throw cannot(`fetch ${main.path}`, "the server sent a web page. Give the URL of the model's file itself");
  await fetchCompanions(main, fetchFiles, tags);
  return main;
}

async function firstOf(folder: URL, fetchFile: (path: string) => Promise<ModelFile>): Promise<ModelFile> {
  for (const name of MAIN_FILES) {
    try {
      return await fetchFile(name);
    } catch (error) {
      if (!(error instanceof TensorFlowError) || error.code !== "NOT_FOUND") throw error;
    }
  }
  throw cannot(`fetch ${showUrl(folder)}`, `it has no ${MAIN_FILES.join(" or ")}`, { code: "NOT_FOUND" });
}
