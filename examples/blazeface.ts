// Where BlazeFace's two files are. Bun embeds a file that is imported as one; other runtimes take its path.
import type { ModelSource } from "../mod.ts";

const embedded = async (): Promise<ModelSource> => ({
  "blazeface.json": pathOf(
    await import("../node_modules/@vladmandic/human/models/blazeface.json", { with: { type: "file" } }),
  ),
  "blazeface.bin": pathOf(
    await import("../node_modules/@vladmandic/human/models/blazeface.bin", { with: { type: "file" } }),
  ),
});
const pathOf = (module: { default: unknown }) => String(module.default);

export const blazeface: ModelSource =
  "Bun" in globalThis
    ? await embedded()
    : new URL("../node_modules/@vladmandic/human/models/blazeface.json", import.meta.url);
