import type { Rules } from "../../rule.ts";
import { counts } from "./counts.ts";
import { csr } from "./csr.ts";
import { fourier } from "./fourier.ts";
import { ragged } from "./ragged.ts";
import { random } from "./random.ts";
import { sparse } from "./sparse.ts";
import { sparseReductions } from "./sparse_reductions.ts";

export const structured = (): Rules[] => [
  counts(),
  csr(),
  fourier(),
  ragged(),
  random(),
  sparse(),
  sparseReductions(),
];
