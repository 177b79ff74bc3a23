"""The report card: several metrics, slices and benchmarks in one gate."""
