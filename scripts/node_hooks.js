// Module hooks for scripts/register.js. Node 20 reads no TypeScript, and Node 22 no `using`.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { threadId } from "node:worker_threads";

const ROOT = new URL("..", import.meta.url);
const CACHE = fileURLToPath(new URL(`node_modules/.cache/tensorflow-ffi/${process.version}`, ROOT));
const { imports } = JSON.parse(fs.readFileSync(new URL("deno.json", ROOT), "utf8"));

/** Names mean what they mean to Deno. */
export function resolve(specifier, context, next) {
  return next(
    Object.hasOwn(imports, specifier) ? new URL(imports[specifier], ROOT).href : specifier,
    context,
  );
}

export function load(url, context, next) {
  if (!/^file:[^?]*\.m?ts(\?|$)/.test(url)) return next(url, context);
  return { format: "module", source: javaScriptOf(fileURLToPath(url)), shortCircuit: true };
}

function javaScriptOf(path) {
  const source = fs.readFileSync(path, "utf8");
  const cached = join(CACHE, `${createHash("sha1").update(source).digest("hex")}.js`);
  if (fs.existsSync(cached)) return fs.readFileSync(cached, "utf8");
  const { code } = createRequire(ROOT)("esbuild").transformSync(source, {
    loader: "ts",
    sourcefile: path,
    target: `node${process.versions.node}`,
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
  });
  const draft = `${cached}.${process.pid}.${threadId}`;
  fs.mkdirSync(CACHE, { recursive: true });
  fs.writeFileSync(draft, code);
  fs.renameSync(draft, cached);
  return code;
}
