"""The data terms of VinDr-SpineXR and BUU-LSPINE: their images leave only if the user says so."""

from urllib.parse import urlsplit

from spinefairbench_dataset.errors import InputError

from ..providers.hosts import is_loopback
from .cluster import joins_a_cluster
from .options import RunOptions


def remote_destination(options: RunOptions) -> str | None:
    """Where the provider sends images, in words; None if they stay here."""
    if options.ray_workers and joins_a_cluster():
        return "your Ray cluster, which may hold other machines"
    url = options.provider.url
    if options.in_process or (url and is_loopback(url)):
        return None
    return urlsplit(url).hostname if url else f"{options.model_name}, which does not say where it sends them"


def terms_message(destination: str) -> str:
    return (
        f"This run would send VinDr-SpineXR or BUU-LSPINE images, or edits of them, to {destination}. "
        "Their data use terms bar passing them to third parties. PhysioNet, which distributes VinDr, "
        "counts an API as one unless it keeps no data, trains on none and lets no person review it; "
        "batch uploads are kept. "
        "Use a model on this machine or, if your agreements allow it, add --allow-remote-images."
    )


def check_terms(options: RunOptions, destination: str | None) -> None:
    if destination and not options.allow_remote_images:
        raise InputError(terms_message(destination))
