import { describe, expect, test } from "bun:test";
import { CORPUS_MODES, corpusFaults } from "../support/gradients.ts";
import { hasShared, isReferenceVersion } from "../support/shared.ts";

// With unknown sizes, TensorFlow infers rank 4 for this op's output, whose rank is 5.
const WRONG_INFERENCE = "ExtractVolumePatches/ef2fd2cd";

describe.skipIf(!hasShared || !isReferenceVersion)("every gradient of the corpus is Python's", () => {
  for (const mode of CORPUS_MODES) {
    test(mode, () => {
      const faults = corpusFaults(undefined, mode);
      expect(
        faults.filter((fault) => mode !== "unknown sizes" || !fault.startsWith(WRONG_INFERENCE)),
      ).toEqual([]);
    });
  }
});
