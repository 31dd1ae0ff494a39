"""The exporter on a simulated host. `scripts/run --demo` starts it."""
