/** Results of queued ops, whose size is unknown until they have run. */

/** Waits for one result, accounts for it, and gives its size in bytes. */
type Settle = () => number;

/** How far the program may run ahead of the queue. A result is held until it is settled, even if disposed. */
const MOST_RESULTS = 8;
const MOST_BYTES = 128 * 2 ** 20;

const backlog: Settle[] = [];
/** The largest recent result, as a guess at those to come. */
let expectedBytes = 0;

export function addToBacklog(settle: Settle): void {
  backlog.push(settle);
  while (
    backlog.length > MOST_RESULTS ||
    (backlog.length > 1 && backlog.length * expectedBytes > MOST_BYTES)
  ) {
    expectedBytes = Math.max(backlog.shift()!(), 0.9 * expectedBytes);
  }
}

export function drainBacklog(): void {
  for (const settle of backlog.splice(0)) settle();
}
