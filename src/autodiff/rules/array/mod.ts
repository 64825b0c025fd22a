import type { Rules } from "../../rule.ts";
import { branches } from "./branches.ts";
import { containers } from "./containers.ts";
import { diagonals } from "./diagonals.ts";
import { gathers } from "./gathers.ts";
import { identities } from "./identities.ts";
import { layout } from "./layout.ts";
import { lists } from "./lists.ts";
import { patches } from "./patches.ts";
import { scatters } from "./scatters.ts";
import { slices } from "./slices.ts";
import { tensorArrays } from "./tensor_arrays.ts";

export const array = (): Rules[] => [
  identities(),
  layout(),
  slices(),
  diagonals(),
  gathers(),
  scatters(),
  patches(),
  lists(),
  containers(),
  tensorArrays(),
  branches(),
];
