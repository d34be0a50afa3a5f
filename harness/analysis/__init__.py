"""Score, compare and power: from reports to typed results."""
