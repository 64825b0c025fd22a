export {
  Bidirectional,
  type BidirectionalInputs,
  type BidirectionalOptions,
  type BidirectionalState,
  type MergeMode,
} from "./bidirectional.ts";
export { type Cell, GRUCell, LSTMCell, SimpleRNNCell, StackedRNNCells } from "./cells.ts";
export { ConvLSTM1D, ConvLSTM2D, ConvLSTM3D, type ConvLSTMOptions } from "./conv_lstm.ts";
export type { CellOptions, HiddenState } from "./gated.ts";
export { GRU, type GRUCellOptions, type GRUOptions } from "./gru.ts";
export { LSTM, type LSTMCellOptions, type LSTMInputs, type LSTMOptions, type LSTMState } from "./lstm.ts";
export { Masking } from "./masking.ts";
export type { Recurrent, RecurrentInputs, SequenceOptions, WithState } from "./recurrent.ts";
export { RNN } from "./rnn.ts";
export { SimpleRNN, type SimpleRNNOptions } from "./simple_rnn.ts";
export { TimeDistributed } from "./time_distributed.ts";
