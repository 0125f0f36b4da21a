"""Draws rows at random for people to label. The draw depends on nothing but the rows' digest and their ids."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import Engine
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.columns import lacks, load_roles
from releaserecord.counting.readers.loaded import Loaded, Wanted
from releaserecord.counting.rows.count.blocks import audit_of
from releaserecord.counting.rows.count.draws import drawn_in
from releaserecord.counting.rows.interpret.requests import Choice, Requests, totals
from releaserecord.counting.rows.interpret.words import QUALITY, TRUTH
from releaserecord.counting.rows.load.file import LoadedRows
from releaserecord.counting.rows.load.instructions import FileToJoin, Instructions
from releaserecord.counting.rows.load.joining import DIGEST_COLUMN, DRAWN_COLUMN, Joiner, read_joined
from releaserecord.counting.rows.load.repeats import repeated
from releaserecord.counting.shards import Files
from releaserecord.problems import Refusal, refuse_if_any
from releaserecord.record.counted.counts import NOTHING_CHECKED
from releaserecord.record.counted.outcome import Outcome, is_eligible_answer
from releaserecord.stats.allocation import growing_allocation
from releaserecord.stats.judge import Allocation, Stratum, allocate

Ids = tuple[str, ...]
"""One request's cell for each of the file's `id_columns`."""
Texts = dict[str, dict[Ids, str]]
"""Column → what it holds for each request."""


def before_any_sample(engine: Engine, instructions: Instructions) -> Instructions:
    """The same, without what a sample adds. Its file may not exist yet, or may be that of the last release."""
    rows = instructions.rows
    joins = tuple(join for join in instructions.joins if join.path.exists() and not _is_a_sample(engine, join, rows))
    unsampled = instructions.for_outcomes_only().without_roles("sampled")
    unsliced = unsampled.rows.but(slices=[])
    return replace(unsampled, rows=unsliced, joins=joins, declares_label_sample=False)


def _is_a_sample(engine: Engine, join: FileToJoin, rows: Rows) -> bool:
    """A file that holds more than its audit, such as the judge's verdicts too, is still needed."""
    names = {role: getattr(rows.columns, role) or role for role in ("id", "group", "sampled", "audit")}
    wanted = Wanted(names | {name: name for name in (DIGEST_COLUMN, DRAWN_COLUMN)})
    file = read_joined(engine, join, rows, wanted)
    if "audit" in file.found:
        return DRAWN_COLUMN in file.found or len(file.found) == len(list(filter(None, file.header)))
    return "sampled" in file.found


def load_eligible(engine: Engine, files: Files, instructions: Instructions, whole: Sequence[str] = ()) -> LoadedRows:
    """Who the requests are, which can be read before there is any label. The eligible ones are `kept`.

    The columns in `whole` are loaded too, for `texts_of`.
    Raises Refusal unless each request is one row with an id of its own.
    """
    mapping = instructions.rows
    roles = ("id", "group", "eligible", "count", "prediction")
    joiner = Joiner(engine, instructions)
    texts = _text_aliases(whole)
    no_more = Wanted({}, lists=list(texts), needs_outcome=not (instructions.right_when or instructions.quality))
    loaded, kept = load_roles(
        engine, files, mapping, mapping.columns, roles, texts, extend=joiner.extend, optional=no_more
    )
    if "r_id" not in loaded.found:
        raise Refusal(lacks(loaded, "id", "a sample is joined back by id: name its column in `rows.columns.id`"))
    if "r_count" in loaded.found:
        message = f"a row of {files.name} stands for many requests, so single ones cannot be drawn"
        raise refusal("bad-table", loaded.path, message, "export one row for each request")
    if "r_eligible" in loaded.found:
        noes = engine.constants({"word": "VARCHAR"}, ([word] for word, truth in TRUTH.items() if not truth))
        kept += f" AND fold(r_eligible) NOT IN (FROM {noes})"
    rows = LoadedRows(engine, loaded, engine.view(f"SELECT *, {kept} AS kept FROM {loaded.view}"))
    if blank := loaded.find(engine, rows.kept_rows, "tidy(r_id) = ''", "r_id"):
        fix = "give every request an id"
        raise Refusal(loaded.problem("bad-table", "a request has no id", blank.rows, blank.total, fix))
    refuse_if_any(repeated(engine, loaded, rows.kept_rows, rows.identity, "r_id", "id"))
    return rows


def _text_aliases(columns: Sequence[str]) -> dict[str, str]:
    """They are wanted as `lists`, as no reader shortens those."""
    return {f"text{index}": column for index, column in enumerate(columns)}


def texts_of(rows: LoadedRows, columns: Sequence[str], requests: Collection[Ids]) -> Texts:
    """What these requests have in the columns that were loaded whole."""
    aliases = _text_aliases(columns)
    asked_for = rows.engine.constants(dict.fromkeys(rows.id_columns, "VARCHAR"), requests)
    same = " AND ".join(f"tidy(own.{column}) = asked.{column}" for column in rows.id_columns)
    source = f"{rows.kept_rows} AS own SEMI JOIN {asked_for} AS asked ON {same}"
    found = rows.engine.all(f"SELECT [{rows.identity}], {', '.join(aliases)} FROM {source}")
    return {column: {tuple(row[0]): _readable(row[place]) for row in found} for place, column in enumerate(columns, 1)}


def _readable(cell: str) -> str:
    """A list, such as a conversation, is loaded as JSON in which each letter outside ASCII is a number."""
    with suppress(ValueError, RecursionError):
        if cell.startswith("[") and json.dumps(items := json.loads(cell)) == cell:
            return json.dumps(items, ensure_ascii=False)
    return cell


def texts_in_sample(rows: LoadedRows, sample: FileToJoin, mapping: Rows, requests: Collection[Ids]) -> Texts:
    """Every column of an earlier sample of these rows."""
    ids = {alias: rows.loaded.column(alias) for alias in rows.id_columns}

    def read(texts: dict[str, str]) -> Loaded:
        return read_joined(rows.engine, sample, mapping, Wanted(ids | texts, lists=list(texts)))

    columns = list(dict.fromkeys(filter(None, read({}).header)))
    file = read(_text_aliases(columns))
    if not ids.keys() <= file.found.keys():
        return {}
    with_kept = rows.engine.view(f"SELECT *, true AS kept FROM {file.view}")
    return texts_of(LoadedRows(rows.engine, file, with_kept), columns, requests)


def draw_requests(rows: LoadedRows, size: int) -> list[Ids]:
    """A plain random draw of the kept rows."""
    available = rows.engine.value(f"SELECT count(*) FROM {rows.kept_rows}")
    return _shuffled(rows, [_first(rows, "kept", min(size, available))])


def labels_so_far(requests: Requests, role: str) -> dict[Ids, str]:
    """Each request that has been drawn already, with what people wrote in the column of that role."""
    cell = _cell_of(requests, role)
    if cell is None:
        return {}
    is_drawn = requests.having(_drawn_for(requests, role))
    sql = f"SELECT {requests.identity}, {cell} FROM {requests.rows} WHERE {is_drawn} ORDER BY {_lot(requests)}"
    return {tuple(ids): label for *ids, label in requests.engine.all(sql, _order_seed(requests))}


def _cell_of(requests: Requests, role: str) -> str | None:
    """SQL for what people wrote. A column of numbers keeps only the text that is no number."""
    instructions = requests.instructions
    alias = instructions.measure_aliases[str(instructions.terms.quality)] if role == QUALITY else f"r_{role}"
    if alias not in requests.loaded.found:
        return None
    if instructions.quality is None:
        return alias
    mark = "," if instructions.rows.decimal == "comma" else "."
    return f"coalesce(replace(whole({alias}_number::VARCHAR), '.', '{mark}'), {alias})"


def draw_more(requests: Requests, role: str, size: int) -> list[Ids]:
    """A random draw from the requests that have not been drawn for that role.

    An audit of answers is drawn within each of the judge's verdicts, and one of grades from all the answers.
    """
    is_drawn = _drawn_for(requests, role)

    def first(among: Choice, how_many: int) -> str:
        return _first(requests, requests.having(lambda outcome: among(outcome) and not is_drawn(outcome)), how_many)

    if role != "audit" or requests.kind.has_classes:
        return _shuffled(requests, [first(lambda outcome: outcome.scope == "eligible", size)])
    if requests.kind.audit_is_a_sample:
        return _shuffled(requests, [first(is_eligible_answer, size)])
    split = _split(requests, size)
    return _shuffled(requests, [first(_is_flagged, split.flagged), first(_is_passed, split.passed)])


def _drawn_for(requests: Requests, role: str) -> Choice:
    if role == "audit":
        return drawn_in(requests) if requests.has("audit") else lambda outcome: False
    return lambda outcome: requests.has_label_sample and outcome.sampled


def _split(requests: Requests, size: int) -> Allocation:
    """Splits the checks between the judge's verdicts so as to narrow the bound most, given what people have found."""
    counted = totals(requests)
    flagged = sum(n for outcome, n in counted if _is_flagged(outcome))
    passed = sum(n for outcome, n in counted if _is_passed(outcome))
    audit = audit_of(counted, requests.has("sampled")) if requests.has("audit") else NOTHING_CHECKED
    if not audit.flagged.answers + audit.passed.answers:
        return growing_allocation(flagged, passed, size)
    return allocate(
        Stratum(flagged, audit.flagged.answers, audit.flagged.wrong),
        Stratum(passed, audit.passed.answers, audit.passed.wrong),
        size,
    )


def _is_flagged(outcome: Outcome) -> bool:
    return is_eligible_answer(outcome) and not outcome.right


def _is_passed(outcome: Outcome) -> bool:
    return is_eligible_answer(outcome) and bool(outcome.right)


def _first(rows: LoadedRows, condition: str, size: int) -> str:
    """A table of the first rows in one random order, so that a larger draw holds a smaller one."""
    sql = f"SELECT {', '.join(rows.id_columns)} FROM {rows.rows} WHERE {condition} ORDER BY {_lot(rows)} LIMIT {size:d}"
    return rows.engine.table(sql, f"draw {rows.loaded.digest.sha256}")


def _shuffled(rows: LoadedRows, draws: list[str]) -> list[Ids]:
    """In the order of the draw, the verdict that is sampled more heavily would gather at the end."""
    drawn = " UNION ALL ".join(f"FROM {draw}" for draw in draws)
    sql = f"SELECT {rows.identity} FROM ({drawn}) ORDER BY {_lot(rows)}"
    return rows.engine.all(sql, _order_seed(rows))


def _order_seed(rows: LoadedRows) -> str:
    return f"order {rows.loaded.digest.sha256}"


def _lot(rows: LoadedRows) -> str:
    """SQL for a row's place in a random order. Its parameter is the seed."""
    digests = " || ".join(f"sha256(tidy({column}))" for column in rows.id_columns)
    return f"sha256(? || {digests})"
