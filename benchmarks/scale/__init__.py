"""A real server at the paper's scale. See docs/benchmarks.md."""
