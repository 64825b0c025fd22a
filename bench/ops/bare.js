import { prepareAdd } from "../harness/bare.js";
import { serve } from "../harness/serve.ts";

const add = prepareAdd();

await serve({
  add: () => (count) => {
    for (let i = 0; i < count; i++) add();
  },
});
