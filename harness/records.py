"""A result is a typed record until it is stored or returned. These turn it into JSON's types, and back."""

from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any, TypeVar

import msgspec

from spinefairbench_dataset.errors import InputError

# Only for what has no fixed keys, such as a provider's options, and for a record as it is stored.
JsonObject = Mapping[str, Any]

_Record = TypeVar("_Record")


def _builtin(value: Any) -> object:
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    # NumPy's scalars and arrays.
    return value.tolist()


def encode(record: object) -> Any:
    """A dataclass as dicts and lists. A field that holds `msgspec.UNSET` is left out."""
    return msgspec.to_builtins(record, enc_hook=_builtin)


def decode(
    stored: object, kind: type[_Record], place: object, cure: str = "Restore it from a copy"
) -> _Record:
    """Check what was read from `place` against a record's types. Keys that the record lacks are ignored."""
    try:
        return msgspec.convert(stored, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: damaged ({error}). {cure}.") from None


def check_keys(name: str, mapping: Mapping[str, object], keys: Iterable[str]) -> None:
    """For a record's `__post_init__`, where its type cannot say which keys a mapping must have."""
    if missing := [key for key in keys if key not in mapping]:
        raise ValueError(f"`{name}` lacks {', '.join(missing)}")
