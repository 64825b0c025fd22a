export { fromCsv } from "./csv_dataset.ts";
export type { CsvElement, CsvOptions, CsvRow } from "./options.ts";
