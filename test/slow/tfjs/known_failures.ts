/** The specs of TensorFlow.js that this backend does not pass, by reason. */
export const KNOWN_FAILURES = {
  "It throws as it should, but in other words": [
    "einsum nonexistent dimension throws error",
    "gather throws when batch dims greater than axis",
    "gather throws when batch dims greater than indices rank",
    "gather throws when index is out of bound",
    "raggedGather  InvalidSplitsNotSorted",
    "raggedRange  RangeSizeOverflow",
    "slice  ergonomics throws when begin is negative",
    "sparseFillEmptyRows throw error if negative row",
    "sparseSegmentMean throw error if segment id is out of range",
    "sparseSegmentMean throw error if segment id is out of range and negative",
    "sparseSegmentSum segments invalid 3",
    "sparseSegmentSum segments invalid 4",
  ],
  "It expects a refusal of what TensorFlow can do": [
    "einsum 2d matrix calculate trace: duplicate axes not implemented yet",
  ],
  "Its gradient counts the padding, which the mean itself leaves out": [
    "avgPool gradient x=[3,3,1] f=[3,3] s=1 p=explicit",
  ],
  "It expects the input back, though three of its four windows hold only padding": [
    "pool avg x=[2,2,3] f=[1,1] s=2 p=1 fractional outputs default rounding",
    "pool max x=[2,2,3] f=[1,1] s=2 p=1 fractional outputs default rounding",
  ],
  "No convolution turns its output shape into its input's, and TensorFlow refuses that": [
    "conv2dTranspose input=8x8x8,output=4x4x8,f=8,s=1,inDepth=8,p=same vec4",
  ],
};

/** Those that pass or fail as the processor's vector instructions round. */
export const ROUNDING = {
  "A tangent of 30144 is one float32 step away, which is over the tolerance": [
    "tan numbers exceed float32 precision",
  ],
};

/** Those that TensorFlow.js itself has turned off, for every backend. */
export const TURNED_OFF = [
  "IS_BROWSER isBrowser: false",
  "IS_BROWSER isBrowser: true",
  "debug on A x B",
  "gradient registry warning when registering the same gradient twice",
  "kernel_registry errors when registering the same kernel twice",
];
