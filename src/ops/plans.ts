import { opDef } from "../../meta/registry.ts";
import { Plan } from "./plan.ts";

/** By every spelling that has been used. */
const plans = new Map<string, Plan>();
const MOST_SPELLINGS = 20_000;

export function planFor(name: string): Plan {
  let plan = plans.get(name);
  if (plan) return plan;
  const def = opDef(name);
  plan = plans.get(def.name) ?? new Plan(def);
  plans.set(def.name, plan);
  if (plans.size < MOST_SPELLINGS) plans.set(name, plan);
  return plan;
}
