import type { Rules } from "../../rule.ts";
import { arithmetic } from "./arithmetic.ts";
import { conversions } from "./conversions.ts";
import { cumulative } from "./cumulative.ts";
import { products } from "./products.ts";
import { reductions } from "./reductions.ts";
import { segments } from "./segments.ts";
import { selection } from "./selection.ts";
import { sequences } from "./sequences.ts";
import { special } from "./special.ts";
import { unary } from "./unary.ts";

export const math = (): Rules[] => [
  arithmetic(),
  conversions(),
  cumulative(),
  products(),
  reductions(),
  segments(),
  selection(),
  sequences(),
  special(),
  unary(),
];
