import { setDefaultTimeout } from "bun:test";

// Many tests start a process that opens libtensorflow, which is slow on a busy machine.
setDefaultTimeout(120_000);
