"""What the tests and the benchmarks stand on: scripted models, services and processes."""
