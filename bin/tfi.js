#!/bin/sh
//bin/sh -c :; command -v bun >/dev/null && exec bun "$0" "$@"
//bin/sh -c :; command -v deno >/dev/null && exec deno run -A --quiet --no-config "$0" "$@"
//bin/sh -c :; echo "Cannot run tfi: neither bun nor deno is on PATH. Install one of them" >&2; exit 1

// A shebang can name only one runtime. The lines above are comments to JavaScript, and to the shell a script
// that runs this file again on whichever runtime the user has.
import "../src/cli/main.ts";
