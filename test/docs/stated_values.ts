// Checks the lines of an example that state their value: `x.item(); // 12` and `console.log(x); // [1, 2]`.
import { inspect } from "node:util";

const STATEMENT = /^(?:console\.log\((.*)\)|((?!(?:const|let|using|for|if|import)\b)[\w[].*)); \/\/ (.*)$/gm;
const LITERAL = /^(?:"[^"]*"|\w+:|-?\d+(?:\.\d+|n)?|true|false|null|[[\]{}, ])+$/;

/** Rewrites each unindented statement whose comment is a literal into a call of `checkStated`. */
export function withChecks(code) {
  return code.replace(STATEMENT, (line, logged, expression, comment) =>
    LITERAL.test(comment) ? `checkStated([${logged ?? expression}], [${comment}]);` : line,
  );
}

/** A fraction is right if it rounds to the digits that are shown. */
function matches(actual, stated) {
  if (typeof stated === "number" && !Number.isInteger(stated)) {
    return typeof actual === "number" && Number(actual.toFixed(`${stated}`.split(".")[1].length)) === stated;
  }
  if (stated === null || typeof stated !== "object") return actual === stated;
  const keys = Object.keys(stated);
  return (
    Object.keys(actual ?? {}).length === keys.length && keys.every((key) => matches(actual[key], stated[key]))
  );
}

export function checkStated(actual, stated) {
  if (matches(actual, stated)) return;
  const show = (values) => values.map((value) => inspect(value, { depth: 8 })).join(", ");
  throw new Error(`The comment says ${show(stated)}, but the value is ${show(actual)}`);
}
