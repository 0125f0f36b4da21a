"""The table of gates."""

from collections.abc import Sequence

from releaserecord.report.blocks import Cell, Column, Row, Table, row
from releaserecord.report.gates import GateRow
from releaserecord.report.pieces import figure_text, status_word
from releaserecord.report.prose import cut, line, sentences, small

_COLUMNS = (
    Column("Result", 12.5),
    Column("Gate", 28.5, names_row=True, style="left"),
    Column("Observed", 16, label="Observed"),
    Column("At 95% confidence", 12.5, label="At 95%"),
    Column("Must be", 16, label="Must be"),
    Column("Coverage", 14.5, label="Coverage"),
)


def gates_table(gates: Sequence[GateRow], characters: int, with_reasons: bool = False) -> Table:
    """A title is cut at `characters`, and a note at twice that."""
    return Table(_COLUMNS, [_row(gate, characters, with_reasons) for gate in gates], "cards", frame="")


def _row(gate: GateRow, characters: int, with_reason: bool) -> Row:
    note = gate.note
    if with_reason and gate.why:
        note = sentences(note, f"Why this limit: {gate.why}")
    return row(
        Cell(status_word(gate.status), f"status {gate.status}"),
        line(cut(gate.title, characters), small(gate.meaning)),
        figure_text(gate.observed),
        gate.bound,
        gate.limit,
        figure_text(gate.coverage) if gate.coverage else "",
        style="noted" if note else None,
        note=cut(note, 2 * characters),
    )
