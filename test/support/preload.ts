import { setDefaultTimeout } from "bun:test";
import { readFileSync } from "node:fs";
import { plugin } from "bun";

// Many tests start a process that opens libtensorflow, which is slow on a busy machine. Bun forgets the
// timeout between files and has no setting for it, so it is set as each file loads.
plugin({
  name: "timeout",
  setup(build) {
    build.onLoad({ filter: /\.test\.ts$/ }, ({ path }) => {
      setDefaultTimeout(180_000);
      return { contents: readFileSync(path, "utf8"), loader: "ts" };
    });
  },
});
