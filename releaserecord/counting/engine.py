"""The DuckDB session that rows are counted in: offline, bounded in memory, and spilling to a private folder.

Its SQL has four functions for users' text:

- `whole(x)` drops the `.0` that a spreadsheet puts after a whole number.
- `tidy(x)` is the form in which ids are compared: trimmed and whole, with its letter case kept.
- `fold(x)` is the form in which words are compared. It gives what `releaserecord.text.fold` gives.
- `stable_hash(x)` is the second half of the MD5 digest, as a number. Unlike `hash`, it is the same in every version.
"""

import json
import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.scratch import scratch_folder
from releaserecord.problems import MachineFailure
from releaserecord.text import fold

if TYPE_CHECKING:
    from releaserecord.counting.readers.once import Read

progress = logging.getLogger("releaserecord.progress")
MEMORY = "600MB"

# A call to Python costs several times what SQL does. So SQL folds the characters that need only lower case.
SIMPLE_CHARACTERS = (
    "\t\r\n -~"  # ASCII
    "À-Þà-įĴ-ľŁ-ňŊ-ž"  # accented Latin, less ß and the letters that stand for two
    "Ѐ-џ"  # Cyrillic
    "–—‘’“”€"
    "、。ぁ-ゖァ-ー一-鿥가-힣"  # Chinese, Japanese and Korean
)
_MACROS = r"""
    CREATE MACRO whole(x) AS regexp_replace(x, '^([+-]?[0-9]+)\.0+$', '\1');

    -- ASCII with no space or point, as nearly every id and class is.
    CREATE MACRO is_bare(x) AS regexp_full_match(x, '[!--/-~]*');

    CREATE MACRO tidy(x) AS CASE
        WHEN is_bare(x) THEN x
        ELSE whole(trim(x, E' \t\r\n' || chr(160) || chr(12288))) END;

    CREATE MACRO single_spaced(x) AS trim(regexp_replace(x, '\s{2,}|[\t\r\n]', ' ', 'g'), ' ');
    CREATE MACRO without_final_stop(x) AS regexp_replace(x, '([\pL_])\.$', '\1');
    CREATE MACRO fold(x) AS CASE
        WHEN is_bare(x) THEN lower(x)
        WHEN is_simple(x) THEN without_final_stop(whole(single_spaced(lower(x))))
        ELSE fold_in_python(x) END;

    -- DuckDB's md5_number_lower gives the same, but by way of a string of bits, which takes five times as long.
    CREATE MACRO stable_hash(x) AS (md5_number(x) >> 64)::UBIGINT;
"""


class Engine:
    """Runs SQL. Users' text goes in as parameters or through `constants`, and never into the SQL itself."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self.connection = connection
        self.scratch = scratch
        self.files_read: dict[tuple[Path, ...], list[Read]] = {}
        self.read_beside: dict[Path, list[Path]] = {}
        """A file → the others in its folder that its reader opened, and that must be archived with it."""
        self._names_given = 0

    def name(self) -> str:
        """An unused name for a table or view."""
        self._names_given += 1
        return f"t{self._names_given}"

    def all(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        """Every row of a query."""
        return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """The first cell of a query that gives one row."""
        return self.all(sql, *parameters)[0][0]

    def arrays(self, sql: str, *parameters: object) -> list[NDArray[Any]]:
        """Every column of a query."""
        columns = self.connection.execute(sql, parameters).fetchnumpy()
        return [np.asarray(column) for column in columns.values()]

    def table(self, select: str, *parameters: object) -> str:
        """Keeps a query's rows, and gives the name of their table."""
        name = self.name()
        self.all(f"CREATE TABLE {name} AS {select}", *parameters)
        return name

    def view(self, select: str) -> str:
        """Names a query without running it."""
        name = self.name()
        self.all(f"CREATE VIEW {name} AS {select}")
        return name

    def constants(self, columns: dict[str, str], rows: Iterable[Sequence[object]]) -> str:
        """A table of Python values. `columns` maps our own column names to their SQL types."""
        values = json.dumps([dict(zip(columns, row, strict=True)) for row in rows])
        return self.table(f"SELECT unnest(from_json(?, '{json.dumps([columns])}'), recursive := true)", values)

    @contextmanager
    def joining_as_written(self) -> Iterator[None]:
        """Each join looks rows up in its right side. Among many joins, DuckDB's own order can be much slower."""
        self.all("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        yield
        self.all("RESET disabled_optimizers")

    @contextmanager
    def reporting(self, step: str) -> Iterator[None]:
        """Logs how far a long query has come."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(0.5):
                percent = self.connection.query_progress()
                if percent > 0:
                    progress.info("%s: %.0f%%", step, percent)
                else:
                    progress.info("%s", step)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()  # or it could ask a connection that has been closed


@contextmanager
def open_engine() -> Iterator[Engine]:
    """An engine whose tables and scratch folder last as long as the block.

    Raises MachineFailure when memory or the temporary folder runs out.
    """
    with scratch_folder() as scratch, _connect(scratch) as connection:
        try:
            _prepare(connection)
            yield Engine(connection, scratch)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise MachineFailure("ran out of memory or of space in the temporary folder while counting") from error
        except (duckdb.InterruptException, RuntimeError) as error:
            # DuckDB reports Ctrl-C as either of these, depending on where it lands.
            if "interrupt" in str(error).lower():
                raise KeyboardInterrupt from None
            raise


def _connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": MEMORY,
            "temp_directory": str(scratch),
        }
    )


def _prepare(connection: duckdb.DuckDBPyConnection) -> None:
    # Each thread needs its own buffers, and many would not fit the memory limit.
    connection.execute("SET threads = least(current_setting('threads'), 4)")
    connection.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
    connection.create_function("fold_in_python", fold)
    connection.execute(f"CREATE MACRO is_simple(x) AS regexp_full_match(x, '[{SIMPLE_CHARACTERS}]*')")
    connection.execute(_MACROS)
