"""Gets a model's reports and scores them."""

__version__ = "0.1.0"
