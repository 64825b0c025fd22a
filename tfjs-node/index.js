// This package is installed under the name @tensorflow/tfjs-node. Its version is the one that it stands in for, so
// that it meets libraries' ranges. It is apart from tensorflow-ffi because an alias cannot name a package's subpath.
const { nodeAdditions } = require("tensorflow-ffi/tfjs");

const { node, io, version } = nodeAdditions(require("@tensorflow/tfjs"));

// Node finds the names that `import` may ask for by reading this statement, so it must stay a literal.
module.exports = { ...require("@tensorflow/tfjs"), node, io, version };
