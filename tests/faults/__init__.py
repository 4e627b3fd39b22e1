"""Breaks a real deployment while jobs run and students submit. See docs/benchmarks.md."""
