import { c, prepareAdd } from "../harness/bare.js";

c.TF_GetAllOpList();
prepareAdd()();
console.log("done");
