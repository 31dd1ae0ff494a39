"""The benchmark behind scripts/bench. docs/performance.md has the method and the figures."""
