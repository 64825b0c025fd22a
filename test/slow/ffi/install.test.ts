// `tfi install` against a server on loopback. Every run has TFI_MIRROR set and no real conda client on PATH.
import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { spawn, spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { findRelease } from "../../../ffi/install/release.ts";
import { obstacleTo } from "../../../ffi/install/sources.ts";
import * as tf from "../../../mod.ts";
import { hasCompiler } from "../../support/custom_op.ts";
import { commandFor, isBun, MOD_URL, ROOT, scratch } from "../../support/process.ts";
import { standInLibrary } from "../../support/stand_in_library.ts";

const LIBRARY = process.platform === "darwin" ? "lib/libtensorflow.2.dylib" : "lib/libtensorflow.so.2";
/** An install tries what it got, so only the failures can be tested with no compiler. */
const WORKING = hasCompiler ? standInLibrary() : Buffer.alloc(0);
const CONTENT = Buffer.concat([WORKING, randomBytes(200_000)]);
const VERSION = ["--version", "2.17.0"];

function archiveOf(entries) {
  const blocks = entries.flatMap(({ body = Buffer.alloc(0), type = "File", ...fields }) => {
    const header = new Header({ mode: 0o555, size: body.length, mtime: new Date(0), type, ...fields });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

const ENTRIES = [
  { path: "./lib/real", body: CONTENT },
  { path: "./lib/alias", type: "SymbolicLink", linkpath: "real" },
  { path: `./${LIBRARY}`, type: "SymbolicLink", linkpath: "alias" },
];
const ARCHIVE = archiveOf(ENTRIES);

function sendHalf(response, then) {
  response.writeHead(200, { "content-length": ARCHIVE.length });
  response.write(ARCHIVE.subarray(0, ARCHIVE.length / 2), then);
}

/** An empty cache and a mirror, whose answer a test may change. */
async function machine(answer = (response) => response.end(ARCHIVE)) {
  const dir = scratch();
  const builds = dir.file("cache", `${process.platform}-${process.arch}`);
  const server = createServer((request, response) => {
    self.requests.push(request);
    self.answer(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const host = `127.0.0.1:${server.address().port}`;
  const self = {
    answer,
    dir,
    host,
    requests: [],
    current: () => readFileSync(join(builds, "current", LIBRARY)),
    contents: () => readdirSync(builds, { recursive: true }),
    stored: () => readdirSync(join(builds, "store")),
    builds,
    install: (args = VERSION, settings = {}) =>
      self.run(commandFor(join(ROOT, "src/cli/main.ts"), ["install", ...args]), settings),
    run([program, ...rest], settings = {}) {
      const env = {
        ...process.env,
        NO_PROXY: "127.0.0.1",
        no_proxy: "127.0.0.1",
        PATH: dir.file("bin"),
        TFI_CACHE_DIR: dir.file("cache"),
        TFI_MIRROR: `http://${host}/tf/`,
        ...settings,
      };
      const child = spawn(program, rest, { env });
      let output = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
      self.child = child;
      return new Promise((resolve) => child.on("close", (status) => resolve({ status, output })));
    },
    async expectRefusal(message, args) {
      const { status, output } = await self.install(args);
      expect(output).toMatch(message);
      expect(output).not.toMatch(/^\s+at /m);
      expect(status).toBe(1);
      expect(self.contents()).toEqual(["store"]);
    },
    [Symbol.dispose]() {
      server.closeAllConnections();
      server.close();
      dir[Symbol.dispose]();
    },
  };
  return self;
}

describe.skipIf(!hasCompiler)("installing an archive", () => {
  test("fills the cache, and a second time downloads nothing", async () => {
    using m = await machine();
    const first = await m.install();
    expect(first.output).toMatch(/MB.*2\.17\.0 is now installed/s);
    expect(first.status).toBe(0);
    expect(m.current().equals(CONTENT)).toBe(true);
    expect((await m.install()).output).toContain("already installed");
    expect(m.requests.length).toBe(1);
    expect(m.requests[0].url).toMatch(/^\/tf\/versions\/2\.17\.0\/libtensorflow-cpu-\w+-\w+\.tar\.gz$/);
  });

  test("makes the version last asked for the one in use, unless it fails", async () => {
    using m = await machine();
    await m.install();
    m.answer = (response) => response.end(archiveOf([{ path: LIBRARY, body: WORKING }]));
    await m.install(["--version", "2.15.0"]);
    expect(m.current().equals(WORKING)).toBe(true);
    m.answer = (response) => response.writeHead(404).end();
    expect((await m.install()).status).toBe(0);
    expect((await m.install(["--version", "2.16.1"])).status).toBe(1);
    expect(m.current().equals(CONTENT)).toBe(true);
  });

  test("twice at once downloads once, and both succeed", async () => {
    using m = await machine((response) => setTimeout(() => response.end(ARCHIVE), 500));
    const results = await Promise.all([m.install(), m.install()]);
    expect(results.map(({ status }) => status)).toEqual([0, 0]);
    expect([m.requests.length, m.stored().length]).toEqual([1, 1]);
    expect(m.current().equals(CONTENT)).toBe(true);
  });

  test("after a killed install clears up what that left", async () => {
    using m = await machine((response) => sendHalf(response, () => m.child.kill("SIGKILL")));
    await m.install();
    expect(m.current).toThrow(/ENOENT/);
    m.answer = (response) => response.end(ARCHIVE);
    expect((await m.install()).status).toBe(0);
    expect(m.stored().length).toBe(1);
  });

  test("replaces a cached build that does not work", async () => {
    using m = await machine();
    mkdirSync(join(m.builds, "store/old/lib"), { recursive: true });
    writeFileSync(join(m.builds, "store/old", LIBRARY), "damaged");
    symlinkSync("store/old", join(m.builds, "2.17.0-cpu"));
    expect((await m.install()).output).toMatch(/cached libtensorflow 2\.17\.0 is faulty.*now installed/s);
    expect(m.current().equals(CONTENT)).toBe(true);
  });

  test.skipIf(process.platform !== "linux")("repairs a cached build, and downloads nothing", async () => {
    using m = await machine();
    mkdirSync(join(m.builds, "2.17.0-cpu/lib"), { recursive: true });
    const unrepaired = standInLibrary(["-z,execstack"]);
    writeFileSync(join(m.builds, "2.17.0-cpu", LIBRARY), unrepaired);
    expect((await m.install()).output).toContain("already installed");
    expect(m.current().filter((byte, at) => byte !== unrepaired[at]).length).toBe(1);
    expect(m.requests).toEqual([]);
  });

  const TOOL = `import * as tf from ${JSON.stringify(isBun ? join(ROOT, "mod.ts") : MOD_URL)};
    const paths = [await tf.installLibrary({ version: "2.17.0" }), await tf.installLibrary()];
    console.log(paths.every((path) => path.startsWith(process.env.TFI_CACHE_DIR)), String(tf.ops.AddV2(1, 2).item()));`;

  test("is one call in a program, which can then use the library", async () => {
    using m = await machine();
    writeFileSync(m.dir.file("tool.ts"), TOOL);
    const result = await m.run(commandFor(m.dir.file("tool.ts")), { LIBTENSORFLOW_PATH: "", NO_COLOR: "1" });
    expect(result).toEqual({ status: 0, output: "true 3\n" });
  });

  test.skipIf(!isBun)("is the same call in a single-file tool", async () => {
    using m = await machine();
    writeFileSync(m.dir.file("tool.ts"), TOOL);
    spawnSync(process.execPath, ["build", "--compile", "tool.ts", "--outfile", "tool"], { cwd: m.dir.path });
    const result = await m.run([m.dir.file("tool")], { LIBTENSORFLOW_PATH: "", NO_COLOR: "1" });
    expect(result).toEqual({ status: 0, output: "true 3\n" });
  });

  test("sends a mirror's password, and never prints it", async () => {
    using m = await machine();
    const { output } = await m.install(VERSION, { TFI_MIRROR: `http://me:secret@${m.host}` });
    expect(m.requests[0].headers.authorization).toBe(`Basic ${btoa("me:secret")}`);
    expect(output).not.toContain("secret");
  });

  test("accepts checksums that match", async () => {
    const digest = (algorithm, encoding) => createHash(algorithm).update(ARCHIVE).digest(encoding);
    const headers = { "x-goog-hash": `crc32c=AAAAAA==, md5=${digest("md5", "base64")}` };
    using m = await machine((response) => response.writeHead(200, headers).end(ARCHIVE));
    expect((await m.install([...VERSION, "--sha256", digest("sha256", "hex").toUpperCase()])).status).toBe(0);
  });
});

describe("a failed install says why and leaves nothing", () => {
  const sending = (body) => (response) => response.end(body);
  const withEntry = (entry) => sending(archiveOf([...ENTRIES, entry]));
  const wrongMd5 = { "x-goog-hash": `md5=${Buffer.alloc(16).toString("base64")}` };
  const cases = {
    "the server answers 403": [(response) => response.writeHead(403).end(), /answered 403/],
    "the download stops half-way": [
      (response) => sendHalf(response, () => response.destroy()),
      /Cannot download/,
    ],
    "the given checksum differs": [
      sending(ARCHIVE),
      /sha256 checksum/,
      [...VERSION, "--sha256", "0".repeat(64)],
    ],
    "the server's checksum differs": [
      (response) => response.writeHead(200, wrongMd5).end(ARCHIVE),
      /md5 checksum/,
    ],
    "the archive is cut short": [sending(ARCHIVE.subarray(0, 100_000)), /Cannot unpack/],
    "the answer is a web page": [sending("<html>Please sign in</html>"), /Cannot unpack/],
    "the archive has no library": [sending(archiveOf([{ path: "README" }])), /has no library/],
    "the library does not open": [
      sending(archiveOf([{ path: LIBRARY, body: Buffer.from("text") }])),
      /does not work on this machine: it does not open/,
    ],
    "an entry climbs out": [withEntry({ path: "../../out" }), /"..\/..\/out" lies outside/],
    "a link climbs out": [
      withEntry({ path: "up", type: "SymbolicLink", linkpath: "../.." }),
      /"up" is a link/,
    ],
    "a hard link climbs out": [withEntry({ path: "up", type: "Link", linkpath: "../x" }), /"up" is a link/],
    "an entry is a pipe": [withEntry({ path: "pipe", type: "FIFO" }), /is a FIFO/],
  };
  for (const [name, [answer, message, args]] of Object.entries(cases)) {
    test(`when ${name}`, async () => {
      using m = await machine(answer);
      await m.expectRefusal(message, args);
    });
  }

  test("when an entry or a link is absolute", async () => {
    using m = await machine();
    const path = m.dir.file("out");
    for (const entry of [{ path }, { path: "link", type: "SymbolicLink", linkpath: path }]) {
      m.answer = withEntry(entry);
      await m.expectRefusal(/Cannot unpack/);
    }
    expect(existsSync(path)).toBe(false);
  });

  const isPinned = ["linux-x64", "darwin-arm64"].includes(`${process.platform}-${process.arch}`);
  test.skipIf(!isPinned)("when the default archive is not the one that TensorFlow published", async () => {
    using m = await machine();
    await m.expectRefusal(/sha256 checksum/, []);
  });
});

describe.skipIf(!hasCompiler)("installing with a conda client", () => {
  /** Puts on PATH a client that notes its arguments and fills the prefix that it is given. */
  function addClient(m, status, library = WORKING) {
    mkdirSync(m.dir.file("bin"));
    writeFileSync(m.dir.file("bin/mamba.library"), library);
    const script = `echo "$@" > "$0.args"; echo Linking; /bin/mkdir -p "$4/lib"; printf %s "$4" > "$4/prefix"
      /bin/cp "$0.library" "$4/${LIBRARY}"; exit ${status}`;
    writeFileSync(m.dir.file("bin/mamba"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return () => readFileSync(m.dir.file("bin/mamba.args"), "utf8");
  }

  test("gets 2.19.1 from conda-forge alone, and never moves the prefix", async () => {
    using m = await machine();
    const args = addClient(m, 0);
    const { status, output } = await m.install([]);
    expect(status).toBe(0);
    expect(output).not.toContain("Linking");
    expect(args()).toContain(
      "--override-channels --channel conda-forge libtensorflow=2.19.1=cpu* libprotobuf<6.33",
    );
    expect(existsSync(join(readFileSync(join(m.builds, "current/prefix"), "utf8"), LIBRARY))).toBe(true);
    expect(m.requests).toEqual([]);
  });

  test.skipIf(process.platform !== "linux")("asks for the CUDA build with --gpu", async () => {
    using m = await machine();
    const args = addClient(m, 0);
    await m.install(["--gpu", "--version", "2.18.0"]);
    expect(args()).toMatch(/libtensorflow=2\.18\.0=cuda\*.* cuda-nvcc-tools/);
  });

  test("leaves nothing when the client and the archive fail, and gives both reasons", async () => {
    using m = await machine((response) => response.writeHead(404).end());
    addClient(m, 3);
    await m.expectRefusal(/tfi: .*mamba ended with status 3.*Linking.*answered 404/s);
  });

  test("falls back to the archive when the client fails, or what it brings does not work", async () => {
    for (const [status, library] of [
      [3, WORKING],
      [0, "text"],
    ]) {
      using m = await machine();
      addClient(m, status, library);
      expect((await m.install()).output).toMatch(/archive instead.*now installed/s);
      expect(m.current().equals(CONTENT)).toBe(true);
      expect(m.stored().length).toBe(1);
    }
  });

  test("is passed over with --archive", async () => {
    using m = await machine();
    const args = addClient(m, 0);
    expect((await m.install([...VERSION, "--archive"])).status).toBe(0);
    expect(args).toThrow(/ENOENT/);
  });
});

test("installLibrary refuses a wrong option", async () => {
  for (const options of [{ versions: "2.18.0" }, { gpu: "yes" }, { version: "latest" }, "2.18.0"]) {
    expect(await tf.installLibrary(options).catch((error) => error.code)).toBe("INVALID_ARGUMENT");
  }
});

test("a system with musl is told what would work", () => {
  expect(obstacleTo({}, { os: "linux", musl: true })).toMatch(/Alpine.*glibc.*Debian/);
  expect(obstacleTo({ gpu: true }, { os: "linux", musl: false })).toBeUndefined();
});

test("every default archive has a checksum", () => {
  const sumOf = (os, arch, gpu) => findRelease({ os, arch }, { gpu }).sha256.slice(0, 8);
  const sums = [
    sumOf("linux", "x64"),
    sumOf("linux", "x64", true),
    sumOf("darwin", "x64"),
    sumOf("darwin", "arm64"),
  ];
  expect(sums).toEqual(["b692795f", "6ca25aae", "26b17967", "462257d2"]);
});

test("a cache that cannot be made is an error that names the variable", async () => {
  using m = await machine();
  writeFileSync(m.dir.file("cache"), "a file");
  const { status, output } = await m.install();
  expect(output).toContain("Set TFI_CACHE_DIR");
  expect(status).toBe(1);
});

test("a wrong option is a usage error, and touches nothing", async () => {
  using m = await machine();
  for (const args of [["--version", "../2.18.0"], ["--version", "2.14.0"], ["--sha256", "abc"], ["2.18.0"]]) {
    expect((await m.install(args)).status).toBe(2);
  }
  expect(existsSync(m.dir.file("cache"))).toBe(false);
});

test.skipIf(Boolean(process.env.TFI_MIRROR))(
  "a build that has no archive is refused with a way forward",
  () => {
    const linux = { os: "linux", arch: "x64" };
    expect(() => findRelease(linux, { version: "2.19.1" })).toThrow(/micromamba.*--version 2\.18\.1/);
    expect(() => findRelease({ os: "linux", arch: "arm64" })).toThrow(
      /no archive.*micromamba.*pip install.*brew install/,
    );
    expect(findRelease({ os: "darwin", arch: "x64" }).version).toBe("2.16.2");
    expect(findRelease(linux, { gpu: true }).url.pathname).toContain("2.18.0/libtensorflow-gpu-linux-x86_64");
  },
);
