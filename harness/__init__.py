"""What tests and benchmarks share: real servers, altered recordings and the protocols."""
