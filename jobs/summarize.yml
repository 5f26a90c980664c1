# A summary of each run, and summarize-index.h5 for plots across them.
# Copy this beside your runs, or: rankfold run summarize.yml --inputs 'scratch/*' -o out
inputs: [runs/*]
output: out
steps:
  - summarize: {output: "{run}.h5"}
