import { testLibraryCorpus } from "../support/library.ts";

testLibraryCorpus("the top-level functions", (name) => !name.includes(".") && name !== "editDistance");
testLibraryCorpus("tf.math", (name) => name.startsWith("math."));
testLibraryCorpus("tf.linalg", (name) => name.startsWith("linalg."));
