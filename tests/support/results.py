"""Compares a result with one that an earlier release wrote. Keys and rows may be added, and none lost."""

import math

# These must stay, and their values may be corrected: uncertainty, what is decided by it, and wording.
_FREE = {
    *("ci95", "p", "p_adjusted", "p_clustered", "bound", "worst_case", "iterations", "power", "tests"),
    *("verdict", "reason", "within_margin", "summary", "sentence", "warnings", "notes", "detail", "evidence"),
    # Facts of one invocation.
    *("vocabulary_sha256", "scored_at_utc", "dataset", "rendered", "reused"),
}
# The authors' figures never move, intervals included.
_FROZEN = {"primary_endpoints", "per_pair_results", "data_quality", "table2_row"}
# The keys that say which row of a list this is.
_NAMING = (
    *("axis", "outcome", "cell", "by", "level", "first", "second", "endpoint", "model", "section", "row"),
    *("name", "category", "term", "id", "source_id", "pair_id"),
)


def broken_promises(then, now, *, exact=False):
    """Each place where `now` lacks a key or a row of `then`, or has another value."""
    return list(_compare(then, now, "", "exact" if exact else "estimates"))


def _compare(then, now, place, mode):
    if mode == "keys" and not (isinstance(then, dict) and isinstance(now, dict)):
        return
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{place}.{key} is gone"
            else:
                yield from _compare(value, now[key], f"{place}.{key}", _mode(key, mode))
    elif isinstance(then, list) and isinstance(now, list):
        yield from _compare_rows(then, now, place, mode)
    elif not _same(then, now, mode):
        yield f"{place} was {then!r:.80} and is {now!r:.80}"


def _mode(key, mode):
    if mode != "estimates":
        return mode
    return "exact" if key in _FROZEN else "keys" if key in _FREE else mode


def _compare_rows(then, now, place, mode):
    naming = [key for key in _NAMING if all(isinstance(row, dict) and key in row for row in then)]
    if not then:
        return
    if naming:
        rows = {}
        for row in now:
            rows.setdefault(str([row.get(key) for key in naming]), []).append(row)
        for row in then:
            name = str([row[key] for key in naming])
            if rows.get(name):
                yield from _compare(row, rows[name].pop(0), place + name, mode)
            else:
                yield f"{place}{name} is gone"
    elif len(then) != len(now):
        yield f"{place} had {len(then)} items and has {len(now)}"
    else:
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from _compare(*pair, f"{place}[{number}]", mode)


def _same(then, now, mode):
    if isinstance(then, float) and isinstance(now, int | float):
        return math.isclose(then, now, rel_tol=1e-6, abs_tol=1e-9)
    is_sentence = isinstance(then, str) and then.count(" ") >= 5
    return isinstance(now, str) if is_sentence and mode != "exact" else then == now
