"""Calls the Hub through huggingface_hub, and turns its failures into cures."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import HfApi
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
)
from huggingface_hub.utils import httpx

from spinefairbench_dataset.errors import InputError

_LOG_IN = "Run `hf auth login` with a token that may write"
_CURES = {401: _LOG_IN, 403: _LOG_IN, 404: "Check its name"}


@contextmanager
def hub(repo_id: str) -> Iterator[HfApi]:
    try:
        yield HfApi(library_name="spinefairbench")
    except HfHubHTTPError as error:
        status = error.response.status_code
        cure = _CURES.get(status, "Try again")
        raise InputError(f"{repo_id}: the Hub answered {status} ({error.server_message}). {cure}.") from None
    except HFValidationError as error:
        raise InputError(f"{repo_id!r} is not a repository's name. Write OWNER/NAME. {error}") from None
    except (httpx.TransportError, LocalEntryNotFoundError, OfflineModeIsEnabled) as error:
        raise InputError(f"{repo_id}: the Hub is out of reach ({error}). Check the connection.") from None
