# Profiles, from traces too, for ParaProf, speedscope and KCachegrind.
inputs: [runs/*]
output: out
steps:
  - summarize: {output: "{run}.h5"}
  - convert: {input: "{run}.h5", to: ppk, output: "{run}.ppk"}
  - convert: {input: "{run}.h5", to: speedscope, output: "{run}.speedscope.json"}
  - convert: {input: "{run}.h5", to: callgrind, output: "{run}.callgrind"}
