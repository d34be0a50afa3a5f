"""From attributes, prompts and designs to plans of calls."""
