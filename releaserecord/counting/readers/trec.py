"""TREC's run and qrels files. Each becomes a row for each query, with its `retrieved` or its `relevant` ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.loaded import Loaded, match
from releaserecord.counting.readers.reader import Job, Reader
from releaserecord.counting.readers.storing import pattern
from releaserecord.problems import Problem, quoted, refuse_if_any
from releaserecord.record.documents.record import JUDGEMENTS

_RUN = ("query", "Q0", "document", "rank", "score", "tag")
_QRELS = ("query", "iteration", "document", "grade")
_PIECE_CHARACTERS = 1 << 22
_WHOLE_LINES = (
    "read_csv(?, columns = {text: 'VARCHAR'}, delim = '\t', quote = '', escape = '', new_line = '\\n', "
    "header = false, auto_detect = false, hive_partitioning = false)"
)


def _recognises(path: Path, start: str) -> bool:
    """A run, by the `Q0` in its first line. Raises Refusal for the qrels that go with one."""
    if "qrel" in path.name.lower() and re.match(r"\s*\S+[ \t]+(0|Q0)[ \t]+\S+[ \t]+-?[0-9]+[ \t]*[\r\n]", start):
        message = f"{path.name} holds a test's judgements (qrels), and no system's results"
        raise refusal("unsupported-log", path, message, "start from the run, and give this file as `rows.judgements`")
    return re.match(r"\s*\S+[ \t]+[Qq]0([ \t]+\S+){4}[ \t]*([\r\n]|$)", start) is not None


def _read_run(job: Job) -> Loaded:
    """The order is trec_eval's: by the score in single precision, then by id, both falling. The rank is ignored."""
    hits = _Lines.of(job, _RUN, "score", "FLOAT")
    refuse_if_any(hits.malformed())
    refuse_if_any(_several_runs(hits))
    refuse_if_any(hits.repeats("row", "a query has the same hit twice", "list each document once for each query"))
    top = f"list_transform(max({{number: number, document: document}}, {job.wanted.top}), lambda hit: hit.document)"
    return hits.by_query("retrieved", top)


def _read_qrels(job: Job) -> Loaded:
    judgements = _Lines.of(job, _QRELS, "grade", "DOUBLE")
    refuse_if_any(judgements.malformed())
    refuse_if_any(judgements.repeats("number", "a query's document has two grades", "keep the one that holds"))
    graded = "list(DISTINCT {key: document, value: number}) FILTER (number > 0)"
    return judgements.by_query("relevant", f"map_from_entries(coalesce({graded}, []))")


@dataclass(frozen=True)
class _Lines:
    """The lines of a file that are not blank."""

    job: Job
    names: tuple[str, ...]
    """Those of a line's fields."""
    number_name: str
    loaded: Loaded
    """Its view has each line's `row`, `width`, `query`, `document`, `number` and `tag`, and any `word` for a number."""

    @classmethod
    def of(cls, job: Job, names: tuple[str, ...], number_name: str, number_type: str) -> "_Lines":
        number = f"fields[{names.index(number_name) + 1}]"
        split = f"SELECT string_split(text, ' ') AS parts FROM {_WHOLE_LINES} WHERE trim(text, ' ') != ''"
        filled = "CASE WHEN list_contains(parts, '') THEN list_filter(parts, lambda part: part != '') ELSE parts END"
        select = f"""SELECT len(fields) AS width, tidy(fields[1]) AS query, fields[3] AS document, fields[6] AS tag,
                try_cast({number} AS {number_type}) AS number,
                CASE WHEN NOT coalesce(isfinite(number), false) THEN {number} END AS word
            FROM (SELECT {filled} AS fields FROM ({split}))"""
        view = job.engine.view(f"SELECT rowid AS row, * FROM {_from_plain_copy(job, select)}")
        loaded = Loaded(job.path, job.reader, [], {}, view, lines=lambda rows: _lines_of(job, rows))
        return cls(job, names, number_name, loaded)

    def malformed(self) -> Iterator[Problem]:
        """Lines with other fields. With one more, as from a space in an id, a rank would be taken for a score."""
        loaded, engine = self.loaded, self.job.engine
        if found := loaded.find(engine, loaded.view, f"width != {len(self.names)}", "width"):
            message = f"a line of {loaded.path.name} does not have {len(self.names)} fields"
            fix = f"write each line as `{' '.join(self.names)}`, with no header and no space inside an id"
            yield loaded.problem("bad-table", message, found.rows, found.total, fix)
        elif found := loaded.find(engine, loaded.view, "word IS NOT NULL", "word"):
            message = f"the {self.number_name} is {found.shown}, where it needs a finite number"
            yield loaded.problem("bad-number", message, found.rows, found.total, "correct it, or remove any header")

    def repeats(self, differing: str, message: str, fix: str) -> Iterator[Problem]:
        """Lines that repeat a query's document, and differ from the earlier line in the column `differing`."""
        loaded, engine = self.loaded, self.job.engine
        (hashes,) = engine.arrays(f"SELECT hash(query, tidy(document)) FROM {loaded.view}")
        hashes.sort()  # much quicker than comparing their text
        if not (hashes[1:] == hashes[:-1]).any():
            return
        earlier = f"lag({differing}) OVER (PARTITION BY query, tidy(document) ORDER BY row)"
        with_earlier = f"(SELECT *, {earlier} AS earlier FROM {loaded.view})"
        if found := loaded.find(engine, with_earlier, f"earlier != {differing}", "document"):
            yield loaded.problem("repeated-id", f"{message}: {found.shown}", found.rows, found.total, fix)

    def by_query(self, name: str, items: str) -> Loaded:
        """A row for each query, at its first line, with the SQL aggregate `items` as the column `name`."""
        job, header = self.job, ["id", name]
        found = match(job.path, header, job.wanted)
        cells = ["query", f"to_json({items})::VARCHAR"]
        columns = ["min(row) AS row", *(f"{cells[index]} AS {alias}" for alias, index in found.items())]
        columns += [f"NULL::DOUBLE AS {alias}_number" for alias in found if alias in job.wanted.numeric]
        view = job.engine.table(f"SELECT {', '.join(columns)} FROM {self.loaded.view} GROUP BY query")
        return Loaded(job.path, job.reader, header, found, view, lines=self.loaded.lines)


def _from_plain_copy(job: Job, select: str) -> str:
    """Keeps the rows of a query whose parameter is the file, as UTF-8 with one sort of line end and no tabs."""
    copy = job.engine.scratch / "lines.txt"
    with open_text(job.path, job.table.encoding) as file, copy.open("w", encoding="utf-8", newline="") as out:
        while piece := file.read(_PIECE_CHARACTERS):
            out.write(piece.replace("\t", " "))
    try:
        with job.engine.reporting(f"Reading {job.path.name}"):
            return job.engine.table(select, pattern(copy))
    except duckdb.InvalidInputException:
        raise refusal("bad-table", job.path, f"{job.path.name} has a line that is too long for a TREC file") from None
    finally:
        copy.unlink()


def _lines_of(job: Job, rows: Sequence[int]) -> list[int]:
    with open_text(job.path, job.table.encoding) as file:
        filled = (line for line, text in enumerate(file, 1) if text.strip(" \t\n"))
        starts = list(islice(filled, max(rows) + 1))
    return [starts[row] for row in rows]


def _several_runs(hits: _Lines) -> Iterator[Problem]:
    """Their hits would be merged into a ranking that no system gave."""
    loaded, engine = hits.loaded, hits.job.engine
    runs = engine.all(f"SELECT tag, min(row) FROM {loaded.view} GROUP BY tag ORDER BY 2 LIMIT 3")
    if len(runs) > 1:
        message = f"{loaded.path.name} holds several runs, tagged {quoted([tag for tag, _ in runs])}"
        fix = "put each run in a file of its own; if these are one system's hits, give them one tag"
        yield loaded.problem("bad-table", message, [runs[1][1]], 1, fix)


READER = Reader(
    "trec",
    _read_run,
    recognises=_recognises,
    judgements=Reader(JUDGEMENTS, _read_qrels),
    missing_column_hint="a TREC run needs `kind: ranking`, and `rows.join` gives its queries other columns",
)
