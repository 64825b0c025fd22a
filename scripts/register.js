// Lets any supported Node run a clone, which is TypeScript: `node --import ./scripts/register.js FILE`.
import * as module from "node:module";
import { load, resolve } from "./node_hooks.js";

// Before 22.15, Node has only hooks that run on another thread.
if (module.registerHooks) module.registerHooks({ load, resolve });
else module.register("./node_hooks.js", import.meta.url);
