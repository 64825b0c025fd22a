// TensorFlow.js's own specs, which must be bundled: its modules import without file endings.
import "@tensorflow/tfjs-core/dist/index.js";
import "@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops.js";
import "@tensorflow/tfjs-core/dist/register_all_gradients.js";
import "@tensorflow/tfjs-backend-cpu/dist/index.js";
import { setTestEnvs } from "@tensorflow/tfjs-core/dist/jasmine_util.js";

setTestEnvs([{ name: "tensorflow", backendName: "tensorflow", flags: {}, isDataSync: true }]);
require("@tensorflow/tfjs-core/dist/tests.js");
