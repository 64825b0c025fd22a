/** Recurrent layers, their cells, and the wrappers of sequences. */
import { refuse } from "../../../../library/define.ts";
import * as nn from "../../../../nn/nn.ts";
import { swapped } from "../../../../nn/recurrent/unroll.ts";
import { leavesOf } from "../../../../tensor/structure.ts";
import { Tensor } from "../../../../tensor/tensor.ts";
import { type LayerSpec, layerSpec } from "../config/spec.ts";
import { type Fields, leaves, type Nest, replacing } from "../config/values.ts";
import { groupNames } from "../weights/by_class.ts";
import type { Adapter, Context } from "./adapter.ts";
import { bind } from "./arguments.ts";
import { asIds, construct, type Kind, type LayerClass, single } from "./kind.ts";
import { unsupported } from "./options.ts";

type Recurrent = nn.Bidirectional<unknown> | nn.RNN<unknown>;

/** Before Keras 2.1.5 there was one kind of GRU, and TensorFlow.js still has only that. */
const withOldGru = (config: Fields, _: Context, { className }: LayerSpec): Fields =>
  className.startsWith("GRU") ? { reset_after: false, ...config } : config;

const sequenceOptions = (config: Fields, context: Context, spec: LayerSpec): Fields => ({
  ...withOldGru(config, context, spec),
  return_state: undefined,
  time_major: undefined,
  repeat_initial_state: false,
});

function recurrentAdapter(
  layer: Recurrent,
  { config }: LayerSpec,
  { dialect }: Context,
  outputs = 1,
): Adapter {
  return {
    layer,
    run(call) {
      const given = bind(call, ["sequences", "initial_state", "mask"]);
      // Keras 2 lists the state among the inputs.
      const [x, ...listed] = leaves(given.sequences as Nest<Tensor>);
      const mask = leaves((given.mask ?? []) as Nest<Tensor>)[0] ?? call.maskOf(x);
      const start = leaves((given.initial_state ?? listed) as Nest<Tensor>);
      // Keras 3 hands a layer its input's mask only where that input is its one tensor argument.
      const isUnmasked = dialect === "keras3" && given.initial_state && !given.mask;
      const turned = (steps: Tensor) => (config.time_major ? swapped(steps) : steps);
      const options = {
        training: call.training,
        mask: isUnmasked || !mask ? undefined : turned(mask),
        initialState: start.length > 0 ? start : undefined,
      };
      const { output: found, state } = layer.forwardWithState(turned(x!), options);
      const isTurned = (part: unknown) => config.return_sequences && part instanceof Tensor;
      const output = replacing(found, (part) =>
        isTurned(part) ? turned(part as Tensor) : undefined,
      ) as Nest<Tensor>;
      return {
        output: config.return_state ? (leavesOf([output, state]) as Tensor[]) : output,
        masks: config.return_sequences ? Array(outputs).fill(mask) : [],
      };
    },
  };
}

/** In Keras 3, a wrapper that was made frozen leaves the layer in it as that was. */
const wrapping = (config: Fields, inner: LayerSpec, { dialect }: Context): Fields =>
  dialect === "keras3" && inner.config.trainable !== false ? { ...config, trainable: undefined } : config;

export const recurrent =
  (Class: LayerClass, first = "units"): Kind =>
  (spec, context) =>
    recurrentAdapter(construct(Class, spec, context, { first, adjust: sequenceOptions }), spec, context);

export const cell =
  (Class: LayerClass): Kind =>
  (spec, context) => ({
    layer: construct(Class, spec, context, { first: "units", adjust: withOldGru }),
    run: () => refuse("a cell runs only inside an RNN"),
  });

export const stackedCells: Kind = (spec, context) => {
  const specs = (spec.config.cells as unknown[]).map(layerSpec);
  const cells = specs.map((each) => context.make(each).layer);
  if (spec.config.reverse_state_order) unsupported("reverse_state_order", true);
  const layer = new nn.StackedRNNCells(cells as never);
  if (spec.config.trainable === false) nn.setTrainable(layer, false);
  return {
    layer,
    groups: groupNames(specs.map(({ className }) => className)).map((name) => `cells/${name}`),
    run: () => refuse("a cell runs only inside an RNN"),
  };
};

export const rnn: Kind = (spec, context) => {
  const { layer: cell, groups, spec: inner } = context.make(layerSpec(spec.config.cell));
  // TensorFlow.js repeats the cell's options among the layer's.
  const isOwn = ([key]: [string, unknown]) => key === "trainable" || !(key in inner.config);
  const adjust = (config: Fields) => {
    const own =
      context.dialect === "tfjs" ? Object.fromEntries(Object.entries(config).filter(isOwn)) : config;
    return { ...sequenceOptions(wrapping(own, inner, context), context, spec), cell };
  };
  return {
    ...recurrentAdapter(construct(nn.RNN, spec, context, { first: "cell", adjust }), spec, context),
    groups: groups?.map((group) => `cell/${group}`),
  };
};

export const bidirectional: Kind = (spec, context) => {
  const { layer: saved, backward_layer, merge_mode = "concat" } = spec.config;
  const inner = layerSpec(saved);
  const forward = context.make(inner);
  const backward = backward_layer ? context.make(layerSpec(backward_layer)) : undefined;
  const adjust = (config: Fields) => ({
    ...wrapping(config, inner, context),
    merge_mode,
    layer: forward.layer,
    backward_layer: backward?.layer,
  });
  const groupsOf = (side: string, { groups }: Adapter) =>
    groups?.map((group) => `${side}/${group}`) ?? [side];
  return {
    ...recurrentAdapter(
      construct(nn.Bidirectional, spec, context, { first: "layer", adjust }),
      inner,
      context,
      merge_mode ? 1 : 2,
    ),
    groups: [...groupsOf("forward_layer", forward), ...groupsOf("backward_layer", backward ?? forward)],
  };
};

export const timeDistributed: Kind = (spec, context) => {
  const wrapped = context.make(layerSpec(spec.config.layer));
  const adjust = (config: Fields) => ({ ...wrapping(config, wrapped.spec, context), layer: wrapped.layer });
  const layer = construct(nn.TimeDistributed, spec, context, { first: "layer", adjust });
  let innermost = wrapped;
  while (innermost.wrapped) innermost = innermost.wrapped;
  const adapter = { ...single(layer, innermost.layer instanceof nn.Embedding ? asIds : undefined), wrapped };
  if (context.dialect !== "keras3") return adapter;
  // Keras 3 hands on the mask that came in, and none that the layer in it makes.
  return {
    ...adapter,
    run: (call) => ({
      ...adapter.run(call),
      masks: [(call.kwargs.mask as Tensor) ?? call.maskOf(call.args[0])],
    }),
  };
};
