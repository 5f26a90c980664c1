# Traces for the viewers: OTF2 for Vampir, SLOG-2 for Jumpshot, and a cut that fits Perfetto.
inputs: [runs/*]
output: out
steps:
  - convert: {to: otf2, output: "{run}-otf2"}
  - convert: {to: slog2, output: "{run}.slog2"}
  - convert:
      to: perfetto
      ranks: representatives  # one rank of each cluster
      min-duration: 1us
      output: "{run}.pftrace"
