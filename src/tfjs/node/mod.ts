/** What `@tensorflow/tfjs-node` adds to TensorFlow.js. */
import type * as js from "@tensorflow/tfjs";
import { cannot } from "../../../ffi/error.ts";
import { refuseStray } from "../../base/options.ts";
import { progressCallback, type TensorBoardOptions, tensorBoardCallback } from "./callbacks.ts";
import { fileHandler, fileRouter } from "./file_system.ts";
import * as images from "./images.ts";
import { getMetaGraphsFromSavedModel, getNumOfSavedModels, loadSavedModel } from "./saved_models.ts";
import { summaryFileWriter } from "./summaries.ts";

/** The members that `@tensorflow/tfjs-node` has beyond, or in place of, those of `@tensorflow/tfjs`. */
export interface NodeAdditions {
  readonly node: typeof images & {
    getMetaGraphsFromSavedModel: typeof getMetaGraphsFromSavedModel;
    getNumOfSavedModels: typeof getNumOfSavedModels;
    loadSavedModel: typeof loadSavedModel;
    summaryFileWriter: typeof summaryFileWriter;
    /** A callback for `fit` that logs to the folders `train` and `val` in `logdir`. */
    tensorBoard(logdir?: string, options?: TensorBoardOptions): js.CustomCallback;
  };
  readonly io: typeof js.io & {
    /** Loads from a model.json, or saves to a folder. */
    fileSystem(path: string): js.io.IOHandler;
    nodeHTTPRequest(path: string, requestInit?: RequestInit, weightPathPrefix?: string): js.io.IOHandler;
  };
  readonly version: typeof js.version & { "tfjs-node": string };
}

/** By each copy's `io`. A second router for `file://` would make TensorFlow.js refuse to choose. */
const given = new WeakMap<object, NodeAdditions>();

/**
 * Teaches the module `@tensorflow/tfjs` to load and save at `file://` URLs and to show the progress of `fit`,
 * and gives the rest of what `@tensorflow/tfjs-node` adds to it.
 *
 * @example
 * ```ts
 * import * as tfjs from "@tensorflow/tfjs";
 * import { nodeAdditions } from "tensorflow-ffi/tfjs";
 *
 * const { node } = nodeAdditions(tfjs);
 * node.decodePng(await node.encodePng(tfjs.zeros([2, 2, 3], "int32"))).shape; // [2, 2, 3]
 * ```
 */
export function nodeAdditions(tf: typeof js): NodeAdditions;
export function nodeAdditions(tf: typeof js, ...stray: unknown[]): NodeAdditions {
  refuseStray("run nodeAdditions", [tf], stray);
  if (typeof tf?.registerCallbackConstructor !== "function")
    throw cannot("run nodeAdditions", "expected the module @tensorflow/tfjs");
  if (!given.has(tf.io)) given.set(tf.io, extend(tf));
  return given.get(tf.io)!;
}

function extend(tf: typeof js): NodeAdditions {
  tf.io.registerLoadRouter(fileRouter(tf.io));
  tf.io.registerSaveRouter(fileRouter(tf.io));
  tf.registerCallbackConstructor(1, progressCallback(tf));
  return {
    node: {
      ...images,
      getMetaGraphsFromSavedModel,
      getNumOfSavedModels,
      loadSavedModel,
      summaryFileWriter,
      tensorBoard: (logdir = "./logs", options = {}) => tensorBoardCallback(tf, logdir, options),
    },
    io: {
      ...tf.io,
      fileSystem: (path) => fileHandler(tf.io, path),
      nodeHTTPRequest: (path, requestInit, weightPathPrefix) =>
        tf.io.http(path, { requestInit, weightPathPrefix }),
    },
    version: { ...tf.version, "tfjs-node": tf.version.tfjs },
  };
}
