/** TensorBoard's event files. */
export { readEvents } from "./read_events.ts";
export { SummaryWriter } from "./summary_writer.ts";
export type {
  AudioSummary,
  HistogramSummary,
  ImageSummary,
  SummaryEvent,
  SummaryValue,
  TensorSummary,
} from "./types.ts";
