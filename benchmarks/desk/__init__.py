"""Parts of the correction desk's benchmarks."""
