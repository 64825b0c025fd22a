import { ARRAYS } from "./arrays.ts";
import { CONVOLUTIONS } from "./convolutions.ts";
import { ELEMENTWISE } from "./elementwise.ts";
import { IMAGES } from "./images.ts";
import { IRREGULAR } from "./irregular.ts";
import type { Kernels } from "./kernel.ts";
import { LAYERS } from "./layers.ts";
import { POOLS } from "./pools.ts";
import { REDUCTIONS } from "./reductions.ts";

export const KERNELS: Kernels = {
  ...ARRAYS,
  ...CONVOLUTIONS,
  ...ELEMENTWISE,
  ...IMAGES,
  ...IRREGULAR,
  ...LAYERS,
  ...POOLS,
  ...REDUCTIONS,
};
