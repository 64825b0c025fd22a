import type { Rules } from "../../rule.ts";
import { fourier } from "./fourier.ts";
import { ragged } from "./ragged.ts";
import { random } from "./random.ts";
import { sparse } from "./sparse.ts";

export const structured = (): Rules[] => [fourier(), ragged(), random(), sparse()];
