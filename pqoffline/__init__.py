"""Post-quantum signatures with an offline phase, and the tools to measure them."""
