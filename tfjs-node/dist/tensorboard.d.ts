// Programs import this type from here, as the package's root does not have it.
import type { node } from "../index.js";

export type SummaryFileWriter = ReturnType<typeof node.summaryFileWriter>;
