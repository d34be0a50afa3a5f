"""The two public collections behind the release, as users download them."""

COLLECTIONS = {"vindr": "VinDr-SpineXR", "buu": "BUU-LSPINE"}


def origin_of(source_id: str) -> str:
    """The collection that a released source's id starts with."""
    return source_id.partition("_")[0]
