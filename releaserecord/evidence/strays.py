"""Rows that are no requests: repeated headers, totals and subtotals."""

from collections.abc import Sequence

from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import refusal
from releaserecord.evidence.loaded import Loaded, Wanted
from releaserecord.problems import Refusal

_TOTAL = "((.* )?(sub)?totals?|sum|average|avg|mean|overall):?"


def refuse_strays(engine: Engine, loaded: Loaded, wanted: Wanted) -> None:
    """In a grid: the header again, or a total in the last row."""
    texts = [alias for alias in loaded.found if alias not in wanted.numeric]
    if len(texts) > 1:
        same = " AND ".join(f"{alias} = ?" for alias in texts)
        names = [loaded.header[loaded.found[alias]] for alias in texts]
        if rows := [row for (row,) in engine.all(f"SELECT row FROM {loaded.view} WHERE {same} LIMIT 5", *names)]:
            raise Refusal(loaded.problem("bad-table", "the header is repeated", rows, len(rows), "remove the repeats"))
    first = min(loaded.found, key=loaded.found.__getitem__)
    last = engine.all(f"SELECT row, {first} FROM {loaded.view} WHERE row = (SELECT max(row) FROM {loaded.view})")
    if last and engine.all("SELECT length($1) < 20 AND regexp_full_match(fold($1), $2)", last[0][1], _TOTAL)[0][0]:
        alike = engine.all(f"SELECT count(*) FROM {loaded.view} WHERE {first} = ?", last[0][1])[0][0]
        if alike == 1:
            line = loaded.lines([last[0][0]])[0]
            message = f"the last row ({loaded.unit} {line}) is a total, not a request"
            raise refusal("bad-table", loaded.path, message, "remove that row", line)


def refuse_subtotals(engine: Engine, loaded: Loaded, rows: str, aliases: Sequence[str]) -> None:
    """In a table of counts: rows named as totals, or left blank as ROLLUP leaves them, that add up the others.

    Each level of a ROLLUP counts every request once more, so they hold a whole multiple of the rest.
    """
    for alias in aliases:
        named, blank = f"regexp_full_match(fold({alias}), '{_TOTAL}')", f"fold({alias}) IN ('', 'all', '(all)', 'null')"
        ((least, most, kinds, any_named),) = engine.all(
            f"SELECT min(part / rest), max(part / rest), count(*), bool_or(named) "
            f"FROM (SELECT bool_or({named}) AS named, "
            f"coalesce(sum(n) FILTER ({named} OR {blank}), 0) AS part, sum(n) - part AS rest "
            f"FROM {rows} WHERE kept GROUP BY kind) WHERE rest > 0"
        )
        if least and least == most == int(most) and (kinds > 1 or any_named):
            first, total, _ = loaded.find(engine, rows, f"kept AND ({named} OR {blank})", alias) or ([], 0, "")
            message = f"some rows of `{loaded.header[loaded.found[alias]]}` are totals of the others, not requests"
            raise Refusal(loaded.problem("bad-table", message, first, total, "remove the totals and subtotals"))
