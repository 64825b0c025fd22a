import { describe, expect, test } from "bun:test";
import process from "node:process";
import { decode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { gpuConfig } from "../../src/context/gpu_settings.ts";
import { runScript } from "../support/process.ts";
import { reportOf } from "../support/report.ts";
import { expectError } from "../support/shared.ts";

test("bad settings are refused by name", () => {
  const bad = [
    { intraOpThreads: -1 },
    { interOpThreads: 1.5 },
    { intraOpThreads: "2" },
    { cpuDevices: 0 },
    { cpuDevices: 1e6 },
    { logLevel: "loud" },
    { library: 3 },
    { library: "" },
  ];
  for (const options of bad)
    expectError(() => tf.configure(options), "INVALID_ARGUMENT", new RegExp(Object.keys(options)[0]));
  expectError(() => tf.configure({ intraOpThread: 1 }), "INVALID_ARGUMENT", /Did you mean "intraOpThreads"/);
  expectError(() => tf.configure(null), "INVALID_ARGUMENT");
});

test("settings add up before first use, and afterwards can only be repeated", () => {
  const [count, same, late, lateLog] = reportOf(`
    tf.configure({ cpuDevices: 3 });
    tf.configure({ intraOpThreads: 1 });
    failure(() => tf.configure({ cpuDevices: 2, logLevel: "loud" }));
    report([
      tf.devices().filter(({ type }) => type === "CPU").length,
      failure(() => tf.configure({ cpuDevices: 3, interOpThreads: 0 })),
      failure(() => tf.configure({ intraOpThreads: 2 })),
      failure(() => tf.configure({ logLevel: "info" })),
    ]);`);
  expect([count, same]).toEqual([3, null]);
  expect(late).toMatch(/^FAILED_PRECONDITION: Cannot set intraOpThreads/);
  expect(lateLog).toMatch(/^FAILED_PRECONDITION: Cannot set logLevel/);
});

test.skipIf(process.platform !== "linux")("the thread settings size TensorFlow's pools", () => {
  const threads = (intraOpThreads, interOpThreads) =>
    reportOf(`import { readdirSync } from "node:fs";
    tf.configure(${JSON.stringify({ intraOpThreads, interOpThreads })});
    tf.ops.MatMul([[1]], [[2]]);
    report(readdirSync("/proc/self/task").length);`);
  const least = threads(1, 1);
  // The runtime's own threads come and go.
  expect(threads(41, 1) - least).toBeGreaterThan(30);
  expect(threads(1, 41) - least).toBeGreaterThan(30);
});

test("TensorFlow is quiet unless logLevel, or else the environment, asks for more", () => {
  const log = (options, level) =>
    runScript(
      `tf.configure(${JSON.stringify(options)});
    try { tf.ops.ReadFile("no-such-file"); } catch {}`,
      { env: { TF_CPP_MIN_LOG_LEVEL: level } },
    ).stderr;
  expect(log({}, "")).toBe("");
  expect(log({}, "nonsense")).toBe("");
  expect(log({ logLevel: "quiet" }, "0")).toBe("");
  expect(log({ logLevel: "warning" }, "3")).toMatch(/no-such-file/);
  expect(log({}, "0")).toMatch(/no-such-file/);
});

describe("the GPU settings", () => {
  test("are refused by name when they are wrong", () => {
    const bad = [
      { visibleGpus: 0 },
      { visibleGpus: [0, 0] },
      { visibleGpus: [-1] },
      { gpuMemoryGrowth: 1 },
      { gpuMemoryLimitMb: 0 },
    ];
    for (const options of bad)
      expectError(() => tf.configure(options), "INVALID_ARGUMENT", new RegExp(Object.keys(options)[0]));
  });

  test("give each visible GPU the limit, or hide them all", () => {
    const configOf = (settings) => decode("ConfigProto", gpuConfig(settings));
    const { gpu_options: gpus } = configOf({ visibleGpus: [2, 0], gpuMemoryLimitMb: 512 });
    expect(gpus.visible_device_list).toBe("2,0");
    expect(gpus.experimental.virtual_devices.map((device) => device.memory_limit_mb)).toEqual([[512], [512]]);
    expect(configOf({ visibleGpus: [] }).device_count.GPU).toBe(0);
  });

  test("join the other settings, and can be repeated but not changed", () => {
    const from = (path) => JSON.stringify(new URL(`../../${path}`, import.meta.url).href);
    const [gpus, cpus, same, late] = reportOf(`
      import { decode } from ${from("meta/protos/mod.ts")};
      import { baseConfig } from ${from("src/context/settings.ts")};
      tf.configure({ visibleGpus: [0], gpuMemoryGrowth: false, cpuDevices: 2 });
      const { allow_growth, visible_device_list } = decode("ConfigProto", baseConfig()).gpu_options;
      report([
        [allow_growth, visible_device_list],
        tf.devices().filter(({ type }) => type === "CPU").length,
        failure(() => tf.configure({ visibleGpus: [0] })),
        failure(() => tf.configure({ visibleGpus: [] })),
      ]);`);
    expect([gpus, cpus, same]).toEqual([[false, "0"], 2, null]);
    expect(late).toMatch(/^FAILED_PRECONDITION: Cannot set visibleGpus/);
  });
});
