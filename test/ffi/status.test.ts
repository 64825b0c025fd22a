import { expect, test } from "bun:test";
import { cString } from "../../ffi/memory.ts";
import { check, checked, takeFailure } from "../../ffi/status.ts";
import { core } from "../../ffi/symbols/core.ts";
import { expectError } from "../support/shared.ts";

const CODES = `CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED
  RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS
  UNAUTHENTICATED`.split(/\s+/);

test("every canonical code becomes an error with its message, once", () => {
  CODES.forEach((code, i) => {
    const fail = () => checked("try", (status) => core.TF_SetStatus(status, i + 1, cString("日本語")));
    expectError(fail, code, /^Cannot try: 日本語$/);
    expect(takeFailure()).toBeUndefined();
  });
});

test("a call that succeeds gives its result", () => {
  expect(checked("try", () => 7)).toBe(7);
  expect(check("try")).toBeUndefined();
});

test("text with a NUL is refused rather than cut short", () => {
  expectError(() => cString("a\0b"), "INVALID_ARGUMENT", /NUL/);
});
