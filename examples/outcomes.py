"""A `function` outcome takes a reply's text, and gives a number, a boolean, or None if it cannot tell."""


def words(text: str) -> int:
    return len(text.split())
