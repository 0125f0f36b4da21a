"""How a file was read, through which columns and words, and where its rows went."""

from releaserecord.bundle.keys.rows import Columns
from releaserecord.counting.privacy import model_name, shown_filter, shown_name, shown_words
from releaserecord.counting.rows.count.draws import score_bands
from releaserecord.counting.rows.interpret.judges import logged_judge
from releaserecord.counting.rows.interpret.requests import Requests, Totals, totals
from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.counting.rows.load.joining import JoinedFile
from releaserecord.counting.rows.load.lists import LIST_ROLES
from releaserecord.record.counted.outcome import Scope
from releaserecord.record.counted.reading import TABLE_OPTIONS, Join, Mapping, Reading

_RESULTS = {"r_prediction", "r_outcome", "r_score", "r_positive_score", "r_abstained", "r_rank", "r_retrieved"}


def mapping_of(file: RowsFile) -> Mapping:
    """A harness's own columns are left out unless the bundle names them, as the user's file has no such columns."""
    rows = file.instructions.rows
    reader = file.loaded.reader
    columns = {}
    for role in Columns.model_fields:
        if file.has(role) and _is_users_column(file, role):
            columns[role] = shown_name(file.loaded, file.loaded.column(f"r_{role}"))
    given = {option.key: rows.option(option.key) for option in reader.options}
    given |= {key: getattr(rows, key) for key in TABLE_OPTIONS}
    options = {key: shown_name(file.loaded, value) for key, value in given.items() if value}
    values = {meaning: shown_words(words) for meaning, words in rows.values if words}
    if file.loaded.run.lower_is_better:
        values.setdefault("right", ["0"])
        values.setdefault("wrong", ["1"])
    return Mapping(columns=columns, values=values, options=options, joins=[_join(file, one) for one in file.joined])


def _is_users_column(file: RowsFile, role: str) -> bool:
    if file.loaded.reader.judgements and role in ("id", *LIST_ROLES):
        return False
    rows = file.instructions.rows
    if role == "outcome" and rows.columns.label and rows.columns.prediction and not rows.is_before_format_3:
        return True  # without it, the record would say that those two were compared
    is_named = getattr(rows.columns, role)
    return bool(is_named or file.joined_file_of(role) or not file.loaded.reader.is_harness)


def _join(file: RowsFile, joined: JoinedFile) -> Join:
    columns = dict.fromkeys(joined.loaded.column(alias) for alias in joined.aliases)
    instructions = file.instructions
    results = {*_RESULTS, *instructions.check_aliases.values(), *instructions.measure_aliases.values()}
    given = {key: value for key, value in joined.given or () if value and key in TABLE_OPTIONS}
    return Join(
        sha256=joined.loaded.digest.sha256,
        columns=[shown_name(joined.loaded, column) for column in columns],
        rows=file.engine.value(f"SELECT count(*) FROM {joined.loaded.view}"),
        holds_results=not results.isdisjoint(joined.aliases),
        options={key: shown_name(joined.loaded, value) for key, value in given.items()},
    )


def reading_of(requests: Requests) -> Reading:
    """What a record stores of how these requests were chosen."""
    every_row = totals(requests)
    loaded = requests.loaded
    joined = [alias for file in requests.joined for alias in file.aliases]
    return Reading(
        requests=sum(n for _, n in every_row),
        left_out=sum(n for outcome, n in every_row if outcome.scope == "left_out"),
        left_out_wrong=_wrong(every_row, "left_out"),
        ineligible_wrong=_wrong(every_row, "ineligible"),
        where=shown_filter(requests.engine, loaded, requests.rows, requests.instructions.rows.publish, joined),
        title_rows=loaded.title_rows,
        blank_rows=loaded.blank_rows,
        ids_checked=requests.has("id") or requests.kind.has_hits,
        weighted=requests.has("count"),
        model=model_name(loaded.run.model) or None,
        date=loaded.run.date or None,
        mapping=mapping_of(requests),
        extent=loaded.run.extent,
        set_size=loaded.run.set_size,
        unjudged_queries=loaded.run.unjudged_queries,
        edited=loaded.run.edited,
        judge=logged_judge(loaded.run, requests.instructions),
        score_bands=score_bands(requests),
        out_of_scope=requests.instructions.rows.out_of_scope,
    )


def _wrong(rows: Totals, scope: Scope) -> int:
    answers = [(outcome, n) for outcome, n in rows if outcome.scope == scope and outcome.state == "answered"]
    return sum(n for outcome, n in answers if outcome.is_bad)
