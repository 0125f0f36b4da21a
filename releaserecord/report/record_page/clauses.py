"""Which clauses each part of a record supports. A record never shows compliance."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.report.blocks import Block, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout import Layout
from releaserecord.report.pieces import whole
from releaserecord.report.prose import bold
from releaserecord.report.record_page.page import RecordPage

_LEAD = (
    "A record supports a review against these texts; the judgement is the reviewer's. The clause numbers come from "
    "transcriptions, and for ISO from titles only, so check them against the publishers' copies. No clause names "
    "coverage, label completion or queue capacity: those rows are a reading."
)
_COLUMNS = (
    Column("Part of the record", 25, names_row=True),
    Column("EU AI Act", 27),
    Column("NIST AI RMF 1.0"),
    Column("ISO/IEC 42001"),
    Column("In this record", 15),
)


@dataclass(frozen=True)
class _Clause:
    part: str
    ai_act: str
    nist: str
    iso: str
    present: bool = True


def clauses(page: RecordPage, layout: Layout) -> Iterator[Block]:
    table = Table(_COLUMNS, [_row(clause) for clause in _clauses_of(page)], "text dense")
    yield whole(Heading(2, "Appendix: clauses that this record supports"), Paragraph(_LEAD), table)


def _row(clause: _Clause) -> Row:
    return row(clause.part, clause.ai_act, clause.nist, clause.iso, "Supports" if clause.present else bold("✗ Nothing"))


def _clauses_of(page: RecordPage) -> list[_Clause]:
    bundle, release = page.record.bundle, page.record.bundle.release
    explained = any(gate.why for gate in page.assessment.gates)
    sliced = any(evaluation.slices for evaluation in bundle.evaluations.values())
    return [
        _Clause("System, version and purpose", "Annex IV 1(a)", "MAP 2.1", "A.6.2.7"),
        _Clause("Test data and labels", "Annex IV 2(g); Art. 10(3)", "MEASURE 2.1, 2.3", "A.7.4, A.7.5"),
        _Clause("Counts, ratios and intervals", "Annex IV 2(g), 3; Art. 15(3)", "MEASURE 2.3, 2.5", "A.6.2.4"),
        _Clause("Gates", "Art. 9(8)", "MEASURE 1.1", "A.6.2.2, A.6.2.4"),
        _Clause("Reasons for the gates", "Annex IV 4", "MEASURE 1.1", "A.6.2.2", explained),
        _Clause("Slices", "Annex IV 3; Art. 13(3)(b)(v)", "MEASURE 2.11", "A.5.4", sliced),
        _Clause("Costs", "Annex IV 2(b)", "MAP 3.2", ""),
        _Clause("Review queue", "Annex IV 2(e); Art. 14(4)", "MAP 3.5", "A.3.2", bundle.review_queue is not None),
        _Clause("Limitations and accepted risk", "Art. 9(5)", "MANAGE 1.1, 1.4", "A.6.2.5", bool(release.limitations)),
        _Clause("Rollback", "Annex IV 9", "MANAGE 2.4", "A.6.2.6", release.rollback is not None),
        _Clause("Dated signatures", "Annex IV 2(g)", "MEASURE 1.3", "A.3.2"),
        _Clause("Retention", "Art. 18(1)", "", "", release.retain_until is not None),
    ]
