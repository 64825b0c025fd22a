export { LSTM, type LSTMInputs, type LSTMOptions, type LSTMState } from "../lstm.ts";
