"""Where requests go."""

import ipaddress
from urllib.parse import urlsplit

from spinefairbench_dataset.errors import InputError


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("--base-url is not an HTTP address. Write it like http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "--base-url holds a login or a query, and the address is stored with the run. "
            "Give the bare address, and put the key in the provider's environment variable."
        )
    return url.rstrip("/")


def is_loopback(url: str) -> bool:
    """Judged from the address alone: a name that merely resolves to this machine does not count."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def route(url: str | None) -> str | None:
    """The address as part of a run's identity. A local server may come back on another port."""
    if url is None or not is_loopback(url):
        return url
    return f"localhost{urlsplit(url).path}"
