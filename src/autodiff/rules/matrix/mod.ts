import type { Rules } from "../../rule.ts";
import { einsum } from "./einsum.ts";
import { factors } from "./factors.ts";
import { inverses } from "./inverses.ts";
import { solvers } from "./solvers.ts";
import { spectra } from "./spectra.ts";
import { tridiagonal } from "./tridiagonal.ts";

export const matrix = (): Rules[] => [einsum(), factors(), inverses(), solvers(), spectra(), tridiagonal()];
