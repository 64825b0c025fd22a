export { type BatchedModel, type BatchedOptions, batched } from "./batched.ts";
export { type ModelHandler, type ServeOptions, serveModel } from "./serve_model.ts";
