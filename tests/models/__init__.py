"""Slow, readable oracles. The models of schemes share no code with the package."""
