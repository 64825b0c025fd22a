// `tfi install` against a server on loopback. Every run has TFI_MIRROR set and no real conda client on PATH.
import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { findRelease } from "../../ffi/install/release.ts";
import { commandFor, ROOT, scratch } from "../support/process.ts";

const LIBRARY = process.platform === "darwin" ? "lib/libtensorflow.2.dylib" : "lib/libtensorflow.so.2";
const CONTENT = randomBytes(200_000);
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
    install(args = VERSION, settings = {}) {
      const [program, ...rest] = commandFor(join(ROOT, "src/cli/main.ts"), ["install", ...args]);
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

describe("installing an archive", () => {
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
    m.answer = (response) => response.end(archiveOf([{ path: LIBRARY, body: Buffer.from("older") }]));
    await m.install(["--version", "2.15.0"]);
    expect(String(m.current())).toBe("older");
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

describe("installing with a conda client", () => {
  /** Puts on PATH a client that notes its arguments and fills the prefix that it is given. */
  function addClient(m, status) {
    mkdirSync(m.dir.file("bin"));
    const script = `echo "$@" > "$0.args"; /bin/mkdir -p "$4/lib"; printf %s "$4" > "$4/${LIBRARY}"; exit ${status}`;
    writeFileSync(m.dir.file("bin/mamba"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return () => readFileSync(m.dir.file("bin/mamba.args"), "utf8");
  }

  test("gets 2.19.1 from conda-forge alone, and never moves the prefix", async () => {
    using m = await machine();
    const args = addClient(m, 0);
    expect((await m.install([])).status).toBe(0);
    expect(args()).toContain("--override-channels --channel conda-forge libtensorflow=2.19.1=cpu*");
    expect(existsSync(join(String(m.current()), LIBRARY))).toBe(true);
    expect(m.requests).toEqual([]);
  });

  test.skipIf(process.platform !== "linux")("asks for the CUDA build with --gpu", async () => {
    using m = await machine();
    const args = addClient(m, 0);
    await m.install(["--gpu", "--version", "2.18.0"]);
    expect(args()).toContain("libtensorflow=2.18.0=cuda*");
  });

  test("leaves nothing when the client fails, and --archive goes round it", async () => {
    using m = await machine();
    addClient(m, 3);
    await m.expectRefusal(/mamba ended with status 3.*--archive/);
    expect((await m.install([...VERSION, "--archive"])).status).toBe(0);
  });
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
    expect(() => findRelease(linux, { version: "2.19.1" })).toThrow(/micromamba.*--version 2\.18\.0/);
    expect(() => findRelease({ os: "linux", arch: "arm64" })).toThrow(/no archive.*micromamba/);
    expect(findRelease({ os: "darwin", arch: "x64" }).version).toBe("2.16.2");
    expect(findRelease(linux, { gpu: true }).url.pathname).toContain("2.18.0/libtensorflow-gpu-linux-x86_64");
  },
);
