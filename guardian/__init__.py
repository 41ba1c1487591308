"""The command line, the two runners, bags, the simulator, training, reports and benchmarks."""
