"""Reads a file of rows into the engine. `READERS` is the only list of formats in the program."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from releaserecord.bundle.keys.rows import Rows, Table
from releaserecord.counting.engine import Engine
from releaserecord.counting.files import refusal, start_of, suffix_of, unchanged
from releaserecord.counting.readers import trec, unusable
from releaserecord.counting.readers.harnesses import deepeval, inspect_ai, junit, lm_eval, promptfoo, swe_bench
from releaserecord.counting.readers.json import shapes
from releaserecord.counting.readers.json.mappings import load_mappings
from releaserecord.counting.readers.loaded import Loaded, Run, Wanted
from releaserecord.counting.readers.pooling import pool
from releaserecord.counting.readers.reader import Job, Option, Reader
from releaserecord.counting.readers.tables import csv, parquet, xlsx
from releaserecord.counting.readers.tables.grid import load_cells
from releaserecord.counting.shards import Files, Shards, paths_of
from releaserecord.problems import Problem, Refusal, suggest
from releaserecord.text import fold

__all__ = ["READERS", "Job", "Reader", "Run", "options", "read_table", "reader_for", "recognise"]

READERS = [
    csv.READER,
    csv.TSV_READER,
    parquet.READER,
    shapes.READER,
    xlsx.READER,
    promptfoo.READER,
    lm_eval.READER,
    inspect_ai.READER,
    deepeval.READER,
    swe_bench.READER,
    junit.READER,
    trec.READER,
]
"""Where two claim a file, the earlier has it. The first also reads the files that none claims."""


def options() -> dict[str, Option]:
    """Every reader's options, by their keys."""
    return {option.key: option for reader in READERS for option in reader.options}


def reader_for(files: Files, table: Table) -> Reader:
    """The reader that the bundle's `format` names, or else the one for the first file's name.

    Raises Refusal for a `format` that no reader has.
    """
    if table.format is None:
        return _by_file_name(paths_of(files)[0])
    by_name = {reader.name: reader for reader in READERS}
    name = re.sub("[- ]", "_", fold(table.format))
    if name not in by_name:
        raise Refusal(Problem("bad-value", f"`{table.format}` is not a known `format`", fix=suggest(name, by_name)))
    return by_name[name]


def _by_file_name(path: Path) -> Reader:
    if path.is_dir():
        return next(reader for reader in READERS if reader.reads_folders)
    for reader in READERS:
        if suffix_of(path) in reader.suffixes:
            return reader
    return READERS[0]


def recognise(files: Files, encoding: str | None) -> Reader:
    """The reader for files that no bundle describes yet, by the first one's content or else its name.

    Raises Refusal where a reader knows the file as one that its harness writes beside the rows.
    """
    path = paths_of(files)[0]
    start = start_of(path, encoding)
    for reader in READERS:
        if reader.recognises and reader.recognises(path, start):
            return reader
    return _by_file_name(path)


def read_table(engine: Engine, files: Files, table: Table, wanted: Wanted, reader: Reader | None = None) -> Loaded:
    """Loads those of the wanted columns that the files have, by default with the reader that `reader_for` gives.

    Raises Refusal if a file is unreadable, damaged, incomplete or empty, or changes while it is read, or if shards
    are not the parts of one table.
    """
    if not isinstance(files, Shards):
        return _read_file(engine, files, table, wanted, reader)
    return pool(
        engine,
        files,
        wanted,
        reader_of=lambda path: reader or reader_for(path, table),
        read=lambda path: _read_file(engine, path, table, wanted, reader),
    )


def _read_file(engine: Engine, path: Path, table: Table, wanted: Wanted, reader: Reader | None) -> Loaded:
    reader = reader or reader_for(path, table)
    with unchanged(path) as digest:
        reader = _as_content_shows(path, table, reader)
        job = Job(path, table, reader, engine, wanted)
        if path.is_dir() and not reader.reads_folders:
            raise refusal("unreadable-file", path, f"{path} is a folder, which only Parquet parts may be")
        if reader.is_harness and not isinstance(table, Rows):
            raise refusal("unsupported-log", path, "a queue log is a table, not a harness's log")
        read = reader.read(job)
        loaded = read if isinstance(read, Loaded) else _load_rows(job, read)
    loaded.digest = digest
    loaded.where = table.where
    loaded.run = job.run
    loaded.choices = job.choices
    if unusable.is_frame_of_traces(loaded.header) and not table.is_before_format_3:
        loaded.run = replace(job.run, extent="unknown")
    if not engine.all(f"FROM {loaded.view} LIMIT 1"):
        if job.run.unfinished and not reader.is_harness:
            raise Refusal(job.run.unfinished)
        fix = None if isinstance(table, Rows) else "if nothing is waiting, export the resolved requests too"
        raise refusal("no-rows", path, f"{path.name} has no rows", fix)
    return loaded


def _as_content_shows(path: Path, table: Table, reader: Reader) -> Reader:
    """A report that is read as plain rows would lose its guards. Raises Refusal for a file that holds no results."""
    if not isinstance(table, Rows) or table.is_before_format_3 or reader not in (csv.READER, shapes.READER):
        return reader
    start = start_of(path, table.encoding)
    unusable.refuse_if_known(path, start, table)
    for other in READERS:
        if other.needs_no_format and other.recognises and other.recognises(path, start):
            return other
    return reader


def _load_rows(job: Job, yielded: Iterable[tuple[int, Any]]) -> Loaded:
    """The first row shows whether a reader yields mappings or cells."""
    rows = iter(yielded)
    for line, values in rows:
        every_row = chain([(line, values)], rows)
        if isinstance(values, Mapping):
            return load_mappings(job, every_row)
        return load_cells(job, every_row)
    raise refusal("no-rows", job.path, f"{job.path.name} has no rows")
