"""Blinded reader studies: build offline packets, and analyse the answers that come back."""
