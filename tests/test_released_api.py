"""A program written against a release keeps working. Each release's listing is in `stored/*/api.json`."""

import importlib
import inspect
import json
import typing
from pathlib import Path

import pytest

from tests.support import api

LISTINGS = [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("stored/*/api.json"))]


def released(part):
    return [pytest.param(*item, id=item[0]) for listing in LISTINGS for item in listing[part].items()]


def public(dotted):
    package, _, name = dotted.partition(".")
    module = importlib.import_module(package)
    assert name in module.__all__
    return getattr(module, name)


@pytest.mark.parametrize(("name", "then"), released("names"))
def test_a_public_name_takes_what_it_took(name, then):
    value = public(name)
    now = api.parameters(value)
    for parameter, promised in then["parameters"].items():
        assert promised.items() <= now[parameter].items(), parameter
    # These went through `**options`. The listing gives `report` all of `score`'s, though it refused one.
    keywords = set(then.get("keywords", ())) - ({"frozen_only"} if name.endswith(".report") else set())
    assert "**" in now or keywords <= now.keys()
    added = now.keys() - then["parameters"].keys() - {"*", "**"}
    assert [parameter for parameter in added if "default" not in now[parameter]] == []
    if inspect.isclass(value):
        assert set(then["members"]) <= set(api.members(value))


@pytest.mark.parametrize(("name", "members"), released("returns"))
def test_what_a_function_returns_keeps_its_attributes(name, members):
    function = inspect.unwrap(public(name))
    returned = function.__annotations__["return"]
    if isinstance(returned, str):
        returned = typing.get_type_hints(function)["return"]
    assert set(members) <= set(api.members(returned))


@pytest.mark.parametrize(("command", "then"), released("commands"))
def test_a_command_takes_the_flags_that_it_took(cli, command, then):
    now = api.arguments(api.command_parser(cli, command.split()))
    for flag, promised in then.items():
        assert flag in now
        assert now[flag]["nargs"] in api.WIDER[promised["nargs"]], flag
        assert not now[flag]["choices"] or set(promised["choices"] or [None]) <= set(now[flag]["choices"])
        # A flag with no default leaves it to the function behind the command.
        assert None in (promised["default"], now[flag]["default"]) or (
            promised["default"] == now[flag]["default"]
        ), flag
    required = {flag for flag, entry in now.items() if entry["required"]}
    assert required <= {flag for flag, entry in then.items() if entry["required"]}
