// Writes meta/ops.d.ts from the library in use. Run: bun scripts/generate_types.ts
import { fileURLToPath } from "node:url";
import { bundledDeclarations } from "../meta/typegen/declarations.ts";
import { opDef, opNames, version } from "../mod.ts";
import { writeFileAtomic } from "../src/base/atomic.ts";

const path = fileURLToPath(new URL("../meta/ops.d.ts", import.meta.url));
const defs = opNames().map((name) => opDef(name));
writeFileAtomic(path, bundledDeclarations(defs, version()));
console.log(`Wrote ${defs.length} ops to ${path}`);
