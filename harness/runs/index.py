"""Which calls of a plan are wanted, and which are answered. Kept on disk, so that memory stays flat."""

import sqlite3
from collections.abc import Iterator

from .calls import CallKey
from .layout import PlannedCall
from .ledger import Entry

_KEY = "item = ? AND role = ? AND repeat = ?"
_MADE = "position NOTNULL AND outcome NOTNULL"
_SCHEMA = """
CREATE TABLE calls (
    item TEXT, role TEXT, repeat INTEGER, call TEXT,
    position INTEGER,  -- Its place in this command's plan; null if only an earlier command wanted it.
    outcome TEXT, offset INTEGER,  -- Of its final reply in the ledger.
    UNIQUE (item, role, repeat)
)"""


class CallIndex:
    """A scratch table, rebuilt from the run's files by each command."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute(_SCHEMA)
        self.wanted = 0

    def __del__(self) -> None:
        self._db.close()

    def add_stored(self, call: PlannedCall) -> None:
        insert = "INSERT OR IGNORE INTO calls (item, role, repeat, call) VALUES (?, ?, ?, ?)"
        self._db.execute(insert, (*call.key, call.to_json()))

    def add_wanted(self, call: PlannedCall) -> None:
        upsert = (
            "INSERT INTO calls (item, role, repeat, call, position) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (item, role, repeat) DO UPDATE "
            "SET call = excluded.call, position = excluded.position WHERE position IS NULL"
        )
        if not self._db.execute(upsert, (*call.key, call.to_json(), self.wanted)).rowcount:
            raise ValueError(f"The plan holds {call.key} twice.")
        self.wanted += 1

    def add_reply(self, entry: Entry) -> None:
        update = f"UPDATE calls SET outcome = ?, offset = ? WHERE {_KEY}"
        self._db.execute(update, (entry.reply.completion.outcome, entry.offset, *entry.reply.key))

    def call(self, key: CallKey) -> PlannedCall | None:
        row = self._db.execute(f"SELECT call FROM calls WHERE {_KEY}", key).fetchone()
        return PlannedCall.from_json(row[0]) if row else None

    def is_answered(self, key: CallKey) -> bool:
        return bool(
            self._db.execute(f"SELECT 1 FROM calls WHERE {_KEY} AND outcome != 'error'", key).fetchone()
        )

    def offset(self, key: CallKey) -> int | None:
        row = self._db.execute(f"SELECT offset FROM calls WHERE {_KEY} AND position NOTNULL", key).fetchone()
        return row[0] if row else None

    def lines(self) -> Iterator[str]:
        """Every call that any command has planned, as JSON."""
        return (call for (call,) in self._db.execute("SELECT call FROM calls ORDER BY rowid"))

    def pending(self) -> Iterator[PlannedCall]:
        """New calls come before failed ones, so that calls which always fail cannot hold up the rest."""
        query = (
            "SELECT call FROM calls WHERE position NOTNULL AND (outcome ISNULL OR outcome = 'error') "
            "ORDER BY outcome NOTNULL, position"
        )
        return (PlannedCall.from_json(call) for (call,) in self._db.execute(query))

    def extends(self) -> bool:
        """Whether this command wants every call that earlier ones did."""
        return not self._db.execute("SELECT 1 FROM calls WHERE position ISNULL").fetchone()

    def keys_made(self) -> Iterator[CallKey]:
        query = f"SELECT item, role, repeat FROM calls WHERE {_MADE} ORDER BY position"
        return (CallKey(*row) for row in self._db.execute(query))

    def answered(self) -> int:
        return sum(count for outcome, count in self.outcomes().items() if outcome != "error")

    def outcomes(self) -> dict[str, int]:
        query = f"SELECT outcome, COUNT(*) FROM calls WHERE {_MADE} GROUP BY outcome"
        return dict(self._db.execute(query))
