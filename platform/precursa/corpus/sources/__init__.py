"""The public corpora and benchmarks."""
