/** Suggestions for misspelt names. */

/** A name without its letter case and underscores. */
export function fold(name: string): string {
  return name.toLowerCase().replaceAll("_", "");
}

/** Edits between two words, where swapping two neighbours is one. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = previous[j - 1]! + Number(a[i - 1] !== b[j - 1]);
      row[j] = Math.min(previous[j]! + 1, row[j - 1]! + 1, replace, swapped ? older[j - 2]! + 1 : Infinity);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length]!;
}

/** ` Did you mean "x"?` for the nearest candidate, or "" if none is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const wanted = fold(word);
  let best: string | undefined;
  let least = Math.max(1, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const folded = fold(candidate);
    if (Math.abs(folded.length - wanted.length) >= least) continue;
    const edits = distance(wanted, folded);
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best === undefined ? "" : ` Did you mean ${JSON.stringify(best)}?`;
}
