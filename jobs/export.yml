# All that each run holds, packed into a few files to archive or send on.
inputs: [runs/*]
output: out
steps:
  - export: {output: "{run}"}
