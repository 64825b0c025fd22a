export { MutableTable } from "./mutable_table.ts";
export { StaticTable } from "./static_table.ts";
export type { KeyDType, Table } from "./table.ts";
export { type VocabularyOptions, VocabularyTable } from "./vocabulary_table.ts";
