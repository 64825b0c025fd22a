/** The nearest that TensorFlow allows as the name of a node. */
export function nodeNameFor(text: string): string {
  return text.replace(/[^\w./-]/g, "_").replace(/^(?![A-Za-z\d])/, "v");
}
