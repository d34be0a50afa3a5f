"""Makes a dataset, whatever its origin."""
