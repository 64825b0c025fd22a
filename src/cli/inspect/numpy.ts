/** The arrays of a .npy or .npz file. */
import { showShape } from "../../../meta/show.ts";
import { readNpy, readNpz, type Tensor } from "../../../mod.ts";
import { sniffFile } from "../../io/sniff.ts";
import { section } from "../describe_op.ts";
import type { Inspector } from "./inspector.ts";

const specOf = ({ dtype, shape }: Tensor) => ({ dtype, shape });

export const inspect: Inspector = (path) => {
  if (sniffFile(path) === "npy") {
    using x = readNpy(path);
    const { dtype, shape } = specOf(x);
    return {
      json: () => ({ kind: "npy", dtype, shape }),
      text: () => [`NumPy array: ${dtype} ${showShape(shape)}`],
    };
  }
  using archive = readNpz(path);
  const arrays = Object.entries(archive).map(([name, x]) => ({ name, ...specOf(x) }));
  const rows = arrays.map(({ name, dtype, shape }) => [name, dtype, showShape(shape)]);
  return { json: () => ({ kind: "npz", arrays }), text: () => [section("NumPy arrays", rows)] };
};
