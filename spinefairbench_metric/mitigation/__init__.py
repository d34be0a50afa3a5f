"""Findings-first reporting: its deterministic steps, its binding rule, and where a shift lies."""
