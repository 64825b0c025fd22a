import type { Rules } from "../../rule.ts";
import { activations } from "./activations.ts";
import { batchNorm } from "./batch_norm.ts";
import { colors } from "./colors.ts";
import { convolutions } from "./convolutions.ts";
import { images } from "./images.ts";
import { losses } from "./losses.ts";
import { ordering } from "./ordering.ts";
import { pooling } from "./pooling.ts";
import { quantizing } from "./quantizing.ts";
import { recurrent } from "./recurrent.ts";

/** The rules of neural network layers, losses and image ops. */
export const nn = (): Rules[] => [
  activations(),
  batchNorm(),
  colors(),
  convolutions(),
  images(),
  losses(),
  ordering(),
  pooling(),
  quantizing(),
  recurrent(),
];
