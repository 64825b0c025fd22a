import { testLibraryCorpus } from "../support/library.ts";

testLibraryCorpus("random, sparse, ragged and string functions", (name) =>
  /^(random\.|sparse\.|ragged\.|strings\.|editDistance$)/.test(name),
);
