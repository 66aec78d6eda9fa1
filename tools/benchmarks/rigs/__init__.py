"""Ways to run the firmware that only the benchmarks and the tests need."""
