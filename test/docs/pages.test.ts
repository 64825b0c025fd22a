import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as tf from "../../mod.ts";
import { ROOT, tfi } from "../support/process.ts";
import { PAGES, read } from "./find_examples.ts";

const proseOf = (page) => read(page).replace(/^```.*?^```$/gms, "");
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const anchorsOf = (page) =>
  found(proseOf(page), /^#+ (.*)$/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("the README lists every page", () => {
  const links = found(read("README.md"), /\]\((docs\/.*?)\)/g);
  expect(PAGES.filter((page) => page !== "README.md" && !links.includes(page))).toEqual([]);
});

test("every link leads to a file and a heading", () => {
  const isBroken = (page, link) => {
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  };
  const broken = PAGES.flatMap((page) =>
    found(proseOf(page).replace(/`.*?`/g, ""), /\]\((?!https?:)(.*?)\)/g)
      .filter((link) => isBroken(page, link))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the command's page lists every command", () => {
  const commands = found(tfi(["--help"]).stdout, /^ {2}([a-z]+) /gm);
  expect(commands).toContain("doctor");
  expect(found(read("docs/cli.md"), /^\| \[?`tfi (\w+)/gm)).toEqual(expect.arrayContaining(commands));
});

test("every name that the tables for users of Python and TensorFlow.js offer exists", () => {
  const tables = read("docs/from-python.md") + read("docs/tfjs.md").split("## Moving to this API")[1];
  const offered = found(tables, /^\|.*?\|(.*)\|$/gm).join();
  const names = found(offered, /\btf\.(\w+(?:\.\w+)*)/g);
  expect(names.length).toBeGreaterThan(50);
  const isMissing = (name) => name.split(".").reduce((owner, key) => owner?.[key], tf) === undefined;
  expect(names.filter(isMissing)).toEqual([]);
});
