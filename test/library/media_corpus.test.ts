import { testLibraryCorpus } from "../support/library.ts";

for (const namespace of ["nn", "image", "signal", "audio", "io"])
  testLibraryCorpus(`tf.${namespace}`, (name) => name.startsWith(`${namespace}.`));
