"""Findings-first reporting: read the image in one call, and advise from that text alone in another."""
