// Runs cases of losses and metrics in the format of the corpus, eagerly and with every size unknown.
import * as tf from "../../mod.ts";
import { difference, tensorFromJson } from "../support/shared.ts";

const operandsOf = ({ labels, predictions, sampleWeight }) =>
  [labels, predictions, sampleWeight].filter(Boolean).map(tensorFromJson);

const traced = (f, operands) =>
  tf.compile(f, { signature: operands.map(({ dtype, shape }) => ({ dtype, shape: shape.map(() => null) })) });

function lossFault(entry, isTraced) {
  const operands = operandsOf(entry);
  const loss = (t, y, sampleWeight) => tf.losses[entry.name](t, y, { ...entry.options, sampleWeight });
  using compiled = isTraced ? traced((...args) => loss(...args), operands) : null;
  return difference((compiled ?? loss)(...operands), entry.result);
}

function metricFault({ name, options, updates }, isTraced) {
  using metric = new tf.metrics[name](options);
  const step = (t, y, sampleWeight) => {
    metric.update(t, y, { sampleWeight });
    return metric.result();
  };
  using compiled = isTraced ? traced((...args) => step(...args), operandsOf(updates[0])) : null;
  const faults = () =>
    updates.map((update) => difference((compiled ?? step)(...operandsOf(update)), update.result));
  const first = faults();
  metric.reset();
  return [...first, ...faults()].find(Boolean);
}

export function scoreFaults(entries, isTraced) {
  return entries.flatMap((entry) => {
    let fault = "";
    try {
      fault = tf.tidy(() => (entry.kind === "loss" ? lossFault : metricFault)(entry, isTraced));
    } catch (error) {
      fault = error.message;
    }
    return fault ? [`${entry.name} ${JSON.stringify(entry.options)}: ${fault}`] : [];
  });
}
