import { ARRAYS } from "./arrays.ts";
import { BOXES } from "./boxes.ts";
import { CONVOLUTIONS } from "./convolutions.ts";
import { ELEMENTWISE } from "./elementwise.ts";
import { IMAGES } from "./images.ts";
import { IRREGULAR } from "./irregular.ts";
import type { Kernels } from "./kernel.ts";
import { NORMALIZATIONS } from "./normalizations.ts";
import { POOLS } from "./pools.ts";
import { PRODUCTS } from "./products.ts";
import { REDUCTIONS } from "./reductions.ts";

export const KERNELS: Kernels = {
  ...ARRAYS,
  ...BOXES,
  ...CONVOLUTIONS,
  ...ELEMENTWISE,
  ...IMAGES,
  ...IRREGULAR,
  ...NORMALIZATIONS,
  ...POOLS,
  ...PRODUCTS,
  ...REDUCTIONS,
};
