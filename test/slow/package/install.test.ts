import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { hasNamespace, runIsolated } from "../../support/namespace.ts";
import { ROOT, scratch } from "../../support/process.ts";
import {
  attempt,
  copyRepository,
  createProject,
  hasNpm,
  NPM_INSTALL,
  PATIENCE,
  PROGRAM_OUTPUT,
  pack,
  run,
} from "./projects.ts";

const RUNTIMES = { Bun: ["bun"], Deno: ["deno", "run", "-A"], ...(hasNpm && { Node: ["node"] }) };
const pathOf = (runtime) => run(ROOT, ["sh", "-c", `command -v ${runtime}`]);

const dir = scratch();
const repository = dir.file("repository");
const gitUrl = `git+file://${repository}`;
beforeAll(() => copyRepository(repository));
afterAll(() => dir[Symbol.dispose]());

/** Runs `tfi` by its shebang, where PATH has only the one runtime. */
function tfiOn(runtime, project, args) {
  const PATH = dir.file(`only-${runtime}`);
  if (!existsSync(PATH)) {
    mkdirSync(PATH);
    symlinkSync(pathOf(runtime), join(PATH, runtime));
  }
  return run(project, [join(project, "node_modules/.bin/tfi"), ...args], { PATH });
}

function worksAsDependency(project) {
  for (const [name, command] of Object.entries(RUNTIMES)) {
    test(`a program and tfi run under ${name}`, () => {
      // Node 20 reads neither TypeScript nor `using`.
      if (name === "Node") run(project, ["esbuild", "main.ts", "--target=node20", "--outfile=main.js"]);
      expect(run(project, [...command, name === "Node" ? "main.js" : "main.ts"])).toBe(PROGRAM_OUTPUT);
      expect(tfiOn(command[0], project, ["op", "AddV2", "1", "2"])).toEndWith(" 3");
    });
  }
  test("tsc accepts right code and refuses wrong code", () => {
    expect(run(project, ["tsc"])).toBe("");
  });
}

describe.skipIf(!hasNpm)("from npm pack", () => {
  const project = dir.file("packed");
  beforeAll(() => createProject(project, [...NPM_INSTALL, pack(repository, dir.path)]));

  worksAsDependency(project);

  test("deno check accepts right code and refuses wrong code", () => {
    expect(run(project, ["deno", "check", "main.ts"])).toBe("");
  });

  test("tfi doctor tries the library in the package's own child process", () => {
    for (const runtime of ["bun", "deno", "node"])
      expect(tfiOn(runtime, project, ["doctor"])).toMatch(/model +loads/);
  });

  test("no build stays in the clone, where it would go stale", () => {
    expect(run(repository, ["git", "status", "--porcelain", "dist"])).toBe("");
  });

  test("under Node without koffi, the import works and the first call says what to install", () => {
    writeFileSync(
      join(project, "node.mjs"),
      'import * as tf from "tensorflow-ffi"; console.log(1); tf.version();',
    );
    const koffi = join(project, "node_modules/koffi");
    renameSync(koffi, `${koffi}-away`);
    const { status, stdout, stderr } = attempt(project, ["node", "node.mjs"]);
    renameSync(`${koffi}-away`, koffi);
    expect([status, stdout]).toEqual([1, "1\n"]);
    expect(stderr).toMatch(/Cannot run on Node .*: koffi does not load .* Run `npm install koffi`/);
  });

  test("CommonJS can require it under Node", () => {
    const script = 'require("tensorflow-ffi").ops.AddV2(1, 2).item()';
    expect(run(project, ["node", "--no-warnings", "--print", script])).toBe("3");
  });

  test("without permissions, any first call under Deno names all the flags", () => {
    const calls = `[() => tf.version(), () => tf.tensor(1), () => tf.ops.AddV2(1, 2), () => tf.opNames(),
      () => new tf.Variable(1), () => tf.loadSavedModel("model"), () => tf.readNpy("x.npy"), () => tf.nn.relu(1)]`;
    for (const [file, from] of [
      ["installed.mjs", "tensorflow-ffi"],
      ["cloned.mjs", join(repository, "mod.ts")],
    ]) {
      writeFileSync(
        join(project, file),
        `import * as tf from ${JSON.stringify(from)};
        for (const call of ${calls}) try { call(); } catch (error) { console.log(error.code, error.message); }`,
      );
      const advice = expect.stringMatching(/^PERMISSION_DENIED .* --allow-ffi --allow-env --allow-read/);
      expect(run(project, ["deno", "run", "--no-prompt", file]).split("\n")).toEqual(Array(8).fill(advice));
    }
  });

  /** Runs a command of the project where a server can do no harm, and gives all that it prints. */
  function runServer(command) {
    writeFileSync(
      join(project, "server.mjs"),
      `import * as tf from "tensorflow-ffi";
      const options = { cluster: { worker: ["localhost:2222"] }, allowUnauthenticatedNetworkAccess: true };
      await tf.Server.start(options).then(
        (server) => (console.log(server.target), server.dispose()),
        (error) => console.log(error.message),
      );`,
    );
    const script = `Bun.spawnSync(${JSON.stringify(command())}, { stdio: ["ignore", "inherit", "inherit"] });`;
    return runIsolated(script, { cwd: project }).stdout.trim();
  }

  for (const [name, [program, ...flags]] of Object.entries(RUNTIMES)) {
    test.skipIf(!hasNamespace)(`a Server starts its child under ${name}`, () => {
      expect(runServer(() => [pathOf(program), ...flags, "server.mjs"])).toBe("grpc://localhost:2222");
    });
  }

  test.skipIf(!hasNamespace)("a single-file tool refuses to start a Server, and does not run itself", () => {
    const output = runServer(() => {
      run(project, ["bun", "build", "--compile", "server.mjs", "--outfile", "server"]);
      return ["./server"];
    });
    expect(output).toContain("not part of a bundle or a single-file tool");
  });

  /** Runs the project's `tool` with the project out of the way. */
  function runTool() {
    renameSync(join(project, "tool"), dir.file("tool"));
    renameSync(project, dir.file("hidden"));
    try {
      return run(dir.path, [dir.file("tool")]);
    } finally {
      renameSync(dir.file("hidden"), project);
    }
  }

  test("bun build --compile makes a tool that needs no source", () => {
    run(project, ["bun", "build", "--compile", "main.ts", "--outfile", "tool"]);
    expect(runTool()).toBe(PROGRAM_OUTPUT);
  });

  // Without DENORT_BIN, Deno would download that runtime from its own site.
  test.skipIf(!process.env.DENORT_BIN)(
    "deno compile makes a tool that needs no source (set DENORT_BIN)",
    () => {
      run(project, ["deno", "compile", "-A", "--no-check", "--output", "tool", "main.ts"]);
      expect(runTool()).toBe(PROGRAM_OUTPUT);
    },
  );
});

describe.skipIf(!hasNpm)("from a git URL, with npm", () => {
  beforeAll(() => createProject(dir.file("npm-git"), [...NPM_INSTALL, gitUrl]), PATIENCE);
  worksAsDependency(dir.file("npm-git"));
});

describe("from a git URL, with bun add --trust", () => {
  beforeAll(() => createProject(dir.file("bun-git"), ["bun", "add", "--trust", gitUrl]));
  worksAsDependency(dir.file("bun-git"));
});

test("from a git URL with no build at all, Bun runs the source", () => {
  createProject(dir.file("unbuilt"), ["bun", "add", "--ignore-scripts", gitUrl]);
  expect(run(dir.file("unbuilt"), ["bun", "main.ts"])).toBe(PROGRAM_OUTPUT);
});
