"""The gates as a table: in plain words for page 1, and in full."""

from collections.abc import Sequence
from dataclasses import replace

from releaserecord.record.figures.assessment import Status
from releaserecord.report.layout.blocks import Cell, Column, Row, Table, row
from releaserecord.report.layout.pieces import figure_text, status_word
from releaserecord.report.words.gates import GateRow
from releaserecord.report.words.prose import cut, cut_name, line, sentences, small

ALL_GATES = "All requirements"
"""The heading over the full table."""

_LONGEST = 2000
_MET: dict[Status, str] = {"pass": "✓ Met", "fail": "✗ Not met", "unproven": "? Unproven"}
_PLAIN_COLUMNS = (
    Column("", 12),
    Column("", 37, names_row=True),
    Column("Result", 25, label="Result"),
    Column("Could be", 12, label="Could be"),
    Column("Must be", 14, label="Must be"),
)
_COLUMNS = (
    Column("Result", 12.5),
    Column("Requirement", names_row=True, style="left"),
    Column("Observed", 16, label="Observed"),
    Column("At 95% confidence", 12.5, label="At 95%"),
    Column("Must be", 16, label="Must be"),
    Column("Coverage", 14.5, label="Coverage"),
)


def plain_gates_table(gates: Sequence[GateRow], characters: int) -> Table:
    """A subject is cut at `characters`, and a note at twice that."""
    subjects = [gate.plain.subject for gate in gates]
    return Table(_PLAIN_COLUMNS, [_plain_row(gate, characters, subjects) for gate in gates], "gates cards", frame="")


def _plain_row(gate: GateRow, characters: int, subjects: list[str]) -> Row:
    plain = gate.plain
    return row(
        Cell(_MET[gate.status], f"status {gate.status}"),
        cut_name(plain.subject, characters, subjects),
        plain.result,
        plain.worst,
        plain.limit,
        style="noted" if plain.note else None,
        note=cut(plain.note, 2 * characters),
    )


def gates_table(gates: Sequence[GateRow], has_coverage: bool) -> Table:
    """Each gate's exact terms, and the reason for its limit."""
    columns = _COLUMNS if has_coverage else _COLUMNS[:-1]
    rows = [replace(each, cells=each.cells[: len(columns)]) for each in map(_row, gates)]
    return Table(columns, rows, "cards", frame="")


def _row(gate: GateRow) -> Row:
    note = gate.note
    if gate.why:
        note = sentences(note, f"Why this limit: {gate.why}")
    return row(
        Cell(status_word(gate.status), f"status {gate.status}"),
        line(cut(gate.title, _LONGEST), small(gate.meaning)),
        figure_text(gate.observed),
        gate.bound,
        gate.limit,
        figure_text(gate.coverage) if gate.coverage else "",
        style="noted" if note else None,
        note=cut(note, 2 * _LONGEST),
    )
