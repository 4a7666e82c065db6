"""Speed and memory, with real processes. `make bench` runs them; docs/benchmarks.md has results."""
