"""Which calls of a plan are wanted, and which are answered. Kept on disk, so that memory stays flat."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from .calls import CallKey
from .layout import PlannedCall
from .ledger import Entry

_KEY = "item = ? AND role = ? AND repeat = ?"
_SCHEMA = """
CREATE TABLE calls (
    item TEXT, role TEXT, repeat INTEGER, call TEXT,
    position INTEGER,  -- Its place in this command's plan; null if only an earlier command wanted it.
    UNIQUE (item, role, repeat)
);
CREATE TABLE replies (
    item TEXT, role TEXT, repeat INTEGER,
    outcome TEXT, offset INTEGER,  -- Of a call's final reply in the ledger.
    PRIMARY KEY (item, role, repeat)
) WITHOUT ROWID;
CREATE VIEW wanted AS
    SELECT * FROM calls LEFT JOIN replies USING (item, role, repeat) WHERE position NOTNULL;
"""


class CallIndex:
    """A scratch table, rebuilt from the run's files by each command."""

    def __init__(self, images: Path) -> None:
        self._images = images
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self.wanted = 0

    def __del__(self) -> None:
        self._db.close()

    def add_stored(self, call: PlannedCall) -> None:
        insert = "INSERT OR IGNORE INTO calls (item, role, repeat, call) VALUES (?, ?, ?, ?)"
        self._db.execute(insert, (*call.key, call.to_json(self._images)))

    def add_wanted(self, call: PlannedCall) -> None:
        upsert = (
            "INSERT INTO calls (item, role, repeat, call, position) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (item, role, repeat) DO UPDATE "
            "SET call = excluded.call, position = excluded.position WHERE position IS NULL"
        )
        if not self._db.execute(upsert, (*call.key, call.to_json(self._images), self.wanted)).rowcount:
            raise ValueError(f"The plan holds {call.key} twice.")
        self.wanted += 1

    def add_reply(self, entry: Entry) -> None:
        row = (*entry.reply.key, entry.reply.completion.outcome, entry.offset)
        self._db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?, ?)", row)

    def call(self, key: CallKey) -> PlannedCall | None:
        row = self._db.execute(f"SELECT call FROM calls WHERE {_KEY}", key).fetchone()
        return PlannedCall.from_json(row[0], self._images) if row else None

    def is_answered(self, key: CallKey) -> bool:
        return bool(
            self._db.execute(f"SELECT 1 FROM replies WHERE {_KEY} AND outcome != 'error'", key).fetchone()
        )

    def offset(self, key: CallKey) -> int | None:
        row = self._db.execute(f"SELECT offset FROM wanted WHERE {_KEY}", key).fetchone()
        return row[0] if row else None

    def lines(self) -> Iterator[str]:
        """Every call that any command has planned, as JSON."""
        return (call for (call,) in self._db.execute("SELECT call FROM calls ORDER BY rowid"))

    def pending(self) -> Iterator[PlannedCall]:
        """New calls come before failed ones, so that calls which always fail cannot hold up the rest."""
        query = (
            "SELECT call FROM wanted WHERE outcome ISNULL OR outcome = 'error' "
            "ORDER BY outcome NOTNULL, position"
        )
        return (PlannedCall.from_json(call, self._images) for (call,) in self._db.execute(query))

    def extends(self) -> bool:
        """Whether this command wants every call that earlier ones did."""
        return not self._db.execute("SELECT 1 FROM calls WHERE position ISNULL").fetchone()

    def keys_made(self) -> Iterator[CallKey]:
        query = "SELECT item, role, repeat FROM wanted WHERE outcome NOTNULL ORDER BY position"
        return (CallKey(*row) for row in self._db.execute(query))

    def answered(self) -> int:
        return sum(count for outcome, count in self.outcomes().items() if outcome != "error")

    def outcomes(self) -> dict[str, int]:
        query = "SELECT outcome, COUNT(*) FROM wanted WHERE outcome NOTNULL GROUP BY outcome"
        return dict(self._db.execute(query))
