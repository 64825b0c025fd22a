export { customGradient, type WithGradient } from "./custom_gradient.ts";
export { type GradientOf, type GradientOptions, GradientTape } from "./gradient_tape.ts";
export { IndexedSlices } from "./indexed_slices.ts";
export { jacobian } from "./jacobian.ts";
export { registerGradient } from "./registry.ts";
export type { Rule as GradientRule, RuleContext as GradientContext } from "./rule.ts";
export { grad, jvp, stopGradient, valueAndGrad, vjp } from "./transforms.ts";
