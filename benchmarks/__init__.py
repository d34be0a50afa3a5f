"""Each module runs as `python -m benchmarks.NAME`, and prints its figures beside their targets."""
