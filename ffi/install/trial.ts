/** Shows that a library works on this machine, by opening it and loading a model. */
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { TensorFlowError } from "../error.ts";
import { libraryPath, openOptions } from "../library.ts";
import { cString, Slots } from "../memory.ts";
import { programOf } from "../package_files.ts";
import { native } from "../runtime/native.ts";
import { checked } from "../status.ts";
import { graphs } from "../symbols/graph.ts";
import { savedModels } from "../symbols/saved_model.ts";
import { sessions } from "../symbols/session.ts";

/** A faulty build may fail in only some processes, as protobuf seeds its maps with an address. */
const PROCESSES = 3;
const PATIENCE_MS = 300_000;

const constant = (name: string, value: number) => `node {
  name: "${name}" op: "Const"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} float_val: ${value} } } }
}`;

/** Loading it runs its main op, which asserts that 1 < 2. */
const MODEL = `meta_graphs {
  meta_info_def { tags: "serve" }
  graph_def {
    ${constant("one", 1)}
    ${constant("two", 2)}
    node { name: "less" op: "Less" input: ["one", "two"] attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "main" op: "Assert" input: ["less", "one"] attr { key: "T" value { list { type: DT_FLOAT } } } }
  }
  collection_def { key: "saved_model_main_op" value { node_list { value: "main" } } }
}`;

/** Why the library is of no use on this machine, or undefined if it works. */
export async function faultOfLibrary(path: string): Promise<string | undefined> {
  const program = programOf("trial_process");
  if (!program) return faultInThisProcess(path);
  for (let done = 0; done < PROCESSES; done++) {
    const { fault } = await runTrial(program, path);
    if (fault) return fault;
  }
  return undefined;
}

/** The same, at the price of leaving the library open. */
export function faultInThisProcess(path: string): string | undefined {
  const chosen = openOptions.library;
  openOptions.library = path;
  try {
    if (native.realPath(libraryPath()) !== native.realPath(path)) {
      return "it cannot be tried, as this process already has another libtensorflow open";
    }
    loadModel();
    return undefined;
  } catch (error) {
    if (!(error instanceof TensorFlowError)) throw error;
    // The advice that comes with a failure to open is to install.
    return error.cause instanceof Error ? `it does not open (${error.cause.message})` : error.message;
  } finally {
    openOptions.library = chosen;
  }
}

/** What TensorFlow logs, with nothing held back, as it opens the library and looks for devices. */
export async function logOfTrial(path: string): Promise<string> {
  const program = programOf("trial_process");
  const verbose = { TF_CPP_MIN_LOG_LEVEL: "0", TF_CPP_VMODULE: "dso_loader=1" };
  return program ? (await runTrial(program, path, verbose)).log : "";
}

function runTrial(program: string, path: string, env = {}): Promise<{ fault?: string; log: string }> {
  const args = [...native.childFlags, program, path];
  const options = { timeout: PATIENCE_MS, env: { ...process.env, ...env } };
  return new Promise((resolve) => {
    execFile(process.execPath, args, options, (error, stdout, log) => {
      if (!error) return resolve({ log });
      const ending = `its trial ended with ${error.signal ?? `status ${error.code}`}. ${log.slice(0, 500)}`;
      resolve({ fault: stdout.trim() || ending.trim(), log });
    });
  });
}

function loadModel(): void {
  const folder = mkdtempSync(join(tmpdir(), "tfi-trial-"));
  const [options, graph, tag] = [sessions.TF_NewSessionOptions(), graphs.TF_NewGraph(), cString("serve")];
  try {
    writeFileSync(join(folder, "saved_model.pbtxt"), MODEL);
    const tags = Slots.of([native.addressOf(tag)]).bytes;
    const session = checked("load a model", (status) =>
      savedModels.TF_LoadSessionFromSavedModel(options, null, cString(folder), tags, 1, graph, null, status),
    );
    checked("close a model", (status) => sessions.TF_DeleteSession(session, status));
  } finally {
    tag.fill(0); // It must live as long as the call that has its address.
    graphs.TF_DeleteGraph(graph);
    sessions.TF_DeleteSessionOptions(options);
    rmSync(folder, { recursive: true });
  }
}
