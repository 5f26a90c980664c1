"""What benchmarks/run needs to generate inputs, time commands and print the results."""
