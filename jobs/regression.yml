# Repeated runs before and after a change. The exit status is 3 if the later ones are slower.
inputs: [runs/*]  # after the change
output: out
steps:
  - summarize: {output: "{run}.h5"}
finally:
  - diff:
      base: [baseline]  # one or more runs or summaries from before it
      input: "{run}.h5"
      check: true
      threshold: 10%
      output: diff.html
      stdout: diff.txt
