"""The two public collections behind the release, as users download them."""
