/** Guards for CSR matrices. They are variants, so their shapes must be asked for. */
import { type Guard, type Site, say } from "./site.ts";
import { atMost, both, equal, less, type Value } from "./values.ts";

function denseShape(site: Site, matrix: Value): Value | undefined {
  const type = site.call.attrs.type ?? site.call.attrs.T;
  return site.ask("CSRSparseMatrixToSparseTensor", [matrix], { type }, 2);
}

export const hasRows: Guard = (site, [a]) => {
  const shape = denseShape(site, a!);
  if (shape) site.unless(less(0, shape.least))?.("a has a size of 0, and must have rows and columns");
};

/** There is a count of nonzeros for each matrix of a batch, so it has two axes fewer. */
export const ranksMatch: Guard = (site, inputs) => {
  const [a, b] = inputs.map((matrix) => site.ask("SparseMatrixNNZ", [matrix]));
  if (a && b)
    site.unless(equal(a.rank, b.rank))?.("one of a and b is a batch of matrices, and the other is not");
};

export const isPermuted: Guard = (site, [matrix, permutation]) => {
  const shape = denseShape(site, matrix!);
  if (!shape) return;
  site.unless(less(1, shape.size))?.(say`input has rank ${shape.size}, and must have rank 2 or 3`);
  const rows = shape.at(-1);
  const problem = say`permutation must hold each index below ${rows} once`;
  site.unless(both(atMost(0, permutation!.least), less(permutation!.most, rows)))?.(problem);
  const size = site.ask("Max", [site.ask("Cast", [shape], { DstT: "int32" })!, 0]);
  // In a graph, this may run before the assertion above has failed.
  const indices = site.ask("Abs", [permutation!]);
  const counts = site.ask("DenseBincount", [indices!, size!, { empty: "int32" }]);
  if (counts) site.unless(atMost(counts.most, 1))?.(problem);
};
