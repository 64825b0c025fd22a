import { expect, test } from "bun:test";
import { corpusFaults } from "../support/gradients.ts";
import { hasShared, isReferenceVersion } from "../support/shared.ts";

test.skipIf(!hasShared || !isReferenceVersion)("every eager gradient of the corpus is Python's", () => {
  expect(corpusFaults(undefined, "eager")).toEqual([]);
});
