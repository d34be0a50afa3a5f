"""Tune an editing recipe: edit strength against preservation, over a grid of settings."""
