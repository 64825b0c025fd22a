import type { ProgressListener } from "./download.ts";

const WIDTH = 30;

/** A progress bar: redrawn in place on a terminal, and a line for each quarter in a log. */
export function progressBar(stream: { isTTY?: boolean; write(text: string): unknown }): ProgressListener {
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);
  let drawn = -1;
  return (received, total) => {
    const share = total ? Math.min(received / total, 1) : undefined;
    const step = Math.floor((share ?? received / 100e6) * (stream.isTTY ? 200 : 4));
    if (step === drawn) return;
    drawn = step;
    const bar = `[${"#".repeat((share ?? 0) * WIDTH).padEnd(WIDTH)}]`;
    const line = total
      ? `${bar} ${megabytes(received)} of ${megabytes(total)} MB`
      : `${megabytes(received)} MB`;
    // The cursor is left at the start, so that whatever is printed next takes the bar's place.
    stream.write(stream.isTTY ? `${line}\r` : `${line}\n`);
  };
}
