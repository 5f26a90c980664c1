# TAU's per-rank traces merged into tau.trc and tau.edf, for TAU's own tools.
inputs: [runs/*]
output: out
steps:
  - merge:
      output: "{run}/tau.trc"
      remove-inputs: false  # true frees the raw files once the result is read back whole
