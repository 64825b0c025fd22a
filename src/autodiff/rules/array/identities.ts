/** Ops that hand their input on, and ops through which no gradient flows. */
import { TensorFlowError } from "../../../../ffi/error.ts";
import { show } from "../../../../meta/show.ts";
import { raw } from "../../../ops/raw.ts";
import type { Rule, Rules } from "../../rule.ts";

const { CheckNumerics, CheckNumericsV2 } = raw;

const same: Rule = ({ grads: [g] }) => [g];

const checkedBy =
  (check: typeof CheckNumerics): Rule =>
  ({ grads: [g], attrs }) => [check(g, { message: `In the gradient of the check ${show(attrs.message)}` })];

export const identities = (): Rules => ({
  CheckNumerics: checkedBy(CheckNumerics),
  CheckNumericsV2: checkedBy(CheckNumericsV2),
  DebugGradientIdentity: same,
  DebugGradientRefIdentity: same,
  DebugIdentityV2: same,
  DeepCopy: same,
  EnsureShape: same,
  GuaranteeConst: same,
  IdentityN: ({ grads, seeded }) => seeded.map((has, i) => (has ? () => grads[i] : null)),
  PlaceholderWithDefault: same,
  Print: same,
  RefIdentity: same,
  Snapshot: same,

  // A trace holds no cycle, so these make no loop.
  Enter: same,
  Exit: same,
  NextIteration: same,
  RefEnter: same,
  RefExit: same,
  RefNextIteration: same,

  PreventGradient: ({ attrs: { message } }) => {
    const reason = message ? `: ${show(message)}` : "";
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot differentiate through PreventGradient${reason}. Use tf.stopGradient to treat its value as a constant`,
      { op: "PreventGradient" },
    );
  },

  ArgMax: null,
  ArgMin: null,
  Const: null,
  EditDistance: null,
  Empty: null,
  HostConst: null,
  ImmutableConst: null,
  LoopCond: null,
  OneHot: null,
  OnesLike: null,
  Placeholder: null,
  Range: null,
  StopGradient: null,
  VarHandleOp: null,
  ZerosLike: null,
});
