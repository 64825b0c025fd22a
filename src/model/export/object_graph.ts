/** The half of a SavedModel from which Python makes objects: variables, resources and functions. */
import type {
  Init,
  SavedConcreteFunction,
  SavedObject,
  SavedObjectGraph,
  StructuredValue,
  TrackableObjectGraph,
} from "../../../meta/protos/mod.ts";
import type { TensorType } from "../../tensor/backing.ts";
import { specProto } from "../type_spec.ts";
import type { Closure, Contents, Part, SignaturePart } from "./contents.ts";
import { typeFields } from "./protos.ts";
import { bySlot, flatNames, type Slot } from "./slots.ts";

type Value = Init<StructuredValue>;
type Children = readonly (readonly [name: string, id: number])[];

const NONE: Value = { none_value: {} };
const EMPTY_LIST: Value = { list_value: {} };

/** What Python's `inspect.getfullargspec` says of a function with no parameters. */
const NO_PARAMETERS = {
  args: EMPTY_LIST,
  varargs: NONE,
  varkw: NONE,
  defaults: NONE,
  kwonlyargs: EMPTY_LIST,
  kwonlydefaults: NONE,
  annotations: { dict_value: {} },
};

export class ObjectGraph {
  readonly #nodes: Init<SavedObject>[] = [{}];
  readonly #functions: Record<string, Init<SavedConcreteFunction>> = {};
  readonly #ids = new Map<Part, number>();
  readonly #contents: Contents;

  constructor(contents: Contents, nodeNameOf: (part: Part) => string) {
    this.#contents = contents;
    const { variables, assets, constants, resources, signatures } = contents;
    for (const part of [...variables, ...assets, ...constants, ...resources])
      this.#ids.set(part, this.#add({}));
    for (const [part, id] of this.#ids) this.#nodes[id] = this.#object(part, nodeNameOf);
    const list = (parts: readonly Part[]) =>
      this.#add(
        userObject(
          "trackable_list_wrapper",
          parts.map((part, i) => [`${i}`, this.#ids.get(part)!]),
        ),
      );
    const signatureIds: Children = signatures.map((part) => [part.name, this.#signature(part)]);
    this.#nodes[0] = userObject("_generic_user_object", [
      ["variables", list(variables)],
      ["trainable_variables", list(variables.filter(({ contents }) => contents.trainable))],
      ["non_trainable_variables", list(variables.filter(({ contents }) => !contents.trainable))],
      ["assets", list(assets)],
      ["resources", list(resources)],
      ["signatures", this.#add(userObject("signature_map", signatureIds))],
    ]);
  }

  get saved(): Init<SavedObjectGraph> {
    return { nodes: this.#nodes, concrete_functions: this.#functions };
  }

  /** The same objects as the checkpoint lists them, with the key of each variable's value. */
  get checkpointed(): Init<TrackableObjectGraph> {
    const variables = new Map(this.#contents.variables.map((part) => [this.#ids.get(part), part]));
    const nodes = this.#nodes.map(({ children }, id) => {
      const variable = variables.get(id);
      if (!variable) return { children };
      const { name, checkpointKey } = variable;
      return { attributes: [{ name: "VARIABLE_VALUE", full_name: name, checkpoint_key: checkpointKey }] };
    });
    return { nodes };
  }

  #add(node: Init<SavedObject>): number {
    return this.#nodes.push(node) - 1;
  }

  #object(part: Part, nodeNameOf: (part: Part) => string): Init<SavedObject> {
    switch (part.kind) {
      case "variable":
        return {
          variable: { ...typeFields(part.contents), name: part.name, trainable: part.contents.trainable },
        };
      case "asset":
        return { asset: { asset_file_def_index: this.#contents.assets.indexOf(part) } };
      case "constant":
        return { constant: { operation: nodeNameOf(part) } };
      case "resource":
        return {
          resource: {},
          children: references([
            ["_create_resource", this.#method(part.create)],
            ["_initialize", this.#method(part.initialize)],
          ]),
        };
    }
  }

  #signature(signature: SignaturePart): number {
    const { inputs, outputs, program } = signature;
    const name = this.#concrete(
      signature,
      specs(inputs, program.inputTypes),
      specs(outputs, program.resultTypes),
    );
    return this.#add({
      bare_concrete_function: {
        concrete_function_name: name,
        argument_keywords: flatNames(inputs),
        allowed_positional_arguments: program.inputTypes.length === 1 ? 1 : 0,
      },
    });
  }

  /** A function with no parameters and one result. */
  #method(closure: Closure): number {
    const name = this.#concrete(closure, specs([], []), spec("result", closure.program.resultTypes[0]!));
    const values = Object.entries(NO_PARAMETERS).map(([key, value]) => ({ key, value }));
    const function_spec = {
      fullargspec: { named_tuple_value: { name: "FullArgSpec", values } },
      input_signature: { tuple_value: {} },
    };
    return this.#add({ function: { concrete_functions: [name], function_spec } });
  }

  #concrete({ program, captures }: Closure, keywords: Value, result: Value): string {
    const { name } = program.function();
    this.#functions[name] = {
      bound_inputs: captures.map((part) => this.#ids.get(part)!),
      canonicalized_input_signature: { tuple_value: { values: [{ tuple_value: {} }, keywords] } },
      output_signature: result,
    };
    return name;
  }
}

function references(children: Children): { local_name: string; node_id: number }[] {
  return children.map(([local_name, node_id]) => ({ local_name, node_id }));
}

function userObject(identifier: string, children: Children): Init<SavedObject> {
  return {
    user_object: { identifier, version: { producer: 1, min_consumer: 1 } },
    children: references(children),
  };
}

function spec(name: string, type: TensorType): Value {
  return { tensor_spec_value: { name, ...typeFields(type) } };
}

function specs(slots: readonly Slot[], types: readonly TensorType[]): Value {
  const fields = bySlot(slots, types).map(([{ name, composite }, [type]]) => [
    name,
    composite ? { type_spec_value: specProto(composite) } : spec(name, type!),
  ]);
  return { dict_value: { fields: Object.fromEntries(fields) } };
}
