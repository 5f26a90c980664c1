# One program at several rank counts: its speed-up, and the regions that will dominate.
inputs: [runs/*]
output: out
steps:
  - summarize: {output: "{run}.h5"}
finally:
  - scaling: {input: "{run}.h5", output: scaling.html, stdout: scaling.txt}

# For rankfold submit. What is left out here is estimated, or is the cluster's default.
slurm:
  # partition: batch
  # account: my-project
  # setup: module load openmpi hdf5
