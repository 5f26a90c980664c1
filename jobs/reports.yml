# For each run: a web page to send on, a flame graph, and tables for a spreadsheet.
inputs: [runs/*]
output: out
steps:
  - summarize: {output: "{run}.h5"}
  # Reading the summary is much quicker than reading the run again.
  - report: {input: "{run}.h5", title: "{run}", output: "{run}.html"}
  - report: {input: "{run}.h5", output: "{run}.svg"}
  - show: {input: "{run}.h5", view: flat, format: csv, output: "{run}-regions.csv"}
  - show: {input: "{run}.h5", view: locations, format: csv, output: "{run}-ranks.csv"}
