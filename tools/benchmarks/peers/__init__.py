"""The comparisons with other tools that tools/benchmarks/side_by_side.py runs."""
