"""The DuckDB session that rows are counted in: offline, bounded in memory, and spilling to a private folder."""

import json
import logging
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from releaserecord.problems import MachineFailure

progress = logging.getLogger("releaserecord.progress")
MEMORY = "600MB"
_MACROS = r"""
    CREATE MACRO whole(x) AS regexp_replace(x, '^([+-]?[0-9]+)\.0+$', '\1');
    -- Plain ASCII with no space or point, as nearly every id is, needs no work.
    CREATE MACRO tidy(x) AS CASE WHEN regexp_full_match(x, '[!--/-~]*') THEN x
        ELSE whole(trim(x, E' \t\r\n' || chr(160) || chr(12288))) END;
    CREATE MACRO fold(x) AS CASE WHEN regexp_full_match(x, '[!--/-~]*') THEN lower(x)
        ELSE regexp_replace(regexp_replace(lower(nfc_normalize(tidy(x))), '[\s\pZ]+', ' ', 'g'), '(\pL)\.$', '\1') END;
"""


class Engine:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self.connection, self.scratch, self._names = connection, scratch, 0

    def name(self) -> str:
        self._names += 1
        return f"t{self._names}"

    def all(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql, parameters).fetchall()

    def arrays(self, sql: str, *parameters: object) -> list[NDArray[Any]]:
        return [np.asarray(column) for column in self.connection.execute(sql, parameters).fetchnumpy().values()]

    def table(self, select: str, *parameters: object) -> str:
        self.all(f"CREATE TABLE {(name := self.name())} AS {select}", *parameters)
        return name

    def view(self, select: str) -> str:
        self.all(f"CREATE VIEW {(name := self.name())} AS {select}")
        return name

    def constants(self, columns: dict[str, str], rows: Iterable[Sequence[object]]) -> str:
        """A table of Python values. `columns` maps our own column names to their SQL types."""
        values = json.dumps([dict(zip(columns, row, strict=True)) for row in rows])
        return self.table(f"SELECT unnest(from_json(?, '{json.dumps([columns])}'), recursive := true)", values)

    @contextmanager
    def reporting(self, step: str) -> Iterator[None]:
        """Logs how far a long query has come."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(0.5):
                percent = self.connection.query_progress()
                progress.info("%s", f"{step}: {percent:.0f}%" if percent > 0 else step)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()


@contextmanager
def open_engine() -> Iterator[Engine]:
    with tempfile.TemporaryDirectory(prefix="releaserecord-") as scratch:
        settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        with duckdb.connect(config={**settings, "memory_limit": MEMORY, "temp_directory": scratch}) as connection:
            try:
                # Each thread needs its own buffers, and many would not fit the memory limit.
                connection.execute("SET threads = least(current_setting('threads'), 4)")
                connection.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false;" + _MACROS)
                yield Engine(connection, Path(scratch))
            except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
                raise MachineFailure("ran out of memory or of space in the temporary folder while counting") from error
            except (duckdb.InterruptException, RuntimeError) as error:
                if "interrupt" in str(error).lower():
                    raise KeyboardInterrupt from None
                raise
