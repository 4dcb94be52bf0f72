"""numgrade beside its peers. `python -m benchmarks` runs it; docs/performance.md has the method."""
