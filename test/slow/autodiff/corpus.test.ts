import { describe, expect, test } from "bun:test";
import { CORPUS_MODES, corpusFaults } from "../../support/gradients.ts";
import { hasShared, isReferenceVersion } from "../../support/shared.ts";

// With unknown sizes, TensorFlow infers a wrong rank for the first of these ops, and refuses the second.
const WRONG_INFERENCE = /^(ExtractVolumePatches|ApproxTopK)\//;

describe.skipIf(!hasShared || !isReferenceVersion)("every traced gradient of the corpus is Python's", () => {
  for (const mode of CORPUS_MODES.filter((mode) => mode !== "eager")) {
    test(mode, () => {
      const faults = corpusFaults(undefined, mode);
      expect(faults.filter((fault) => mode !== "unknown sizes" || !WRONG_INFERENCE.test(fault))).toEqual([]);
    });
  }
});
