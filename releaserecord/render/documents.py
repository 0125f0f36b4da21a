"""The record and the handoff: one set of templates gives the HTML and the PDF."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from releaserecord.assess.results import Assessment
from releaserecord.bundle.metrics import METRICS
from releaserecord.render import charts, digits, gates, tables
from releaserecord.render.clauses import clauses
from releaserecord.render.environment import environment
from releaserecord.render.printing import Box, Printed, report_lacking
from releaserecord.render.summary import baseline_text, least_covered, left_out_of_log, summarise


@dataclass(frozen=True)
class Room:
    """How much page 1 shows. Whatever it leaves out or cuts short is given in full on the next pages."""

    gates: int
    evaluations: int
    notes: int
    characters: int
    style: str = ""


ROOMS = (
    Room(12, 4, 20, 600, "roomy"),
    Room(12, 4, 20, 600),
    Room(8, 3, 14, 320, "tight"),
    Room(6, 4, 14, 320, "tighter"),
    Room(5, 2, 12, 240, "tighter"),
    Room(3, 1, 9, 170, "tighter"),
    Room(2, 1, 4, 110, "tighter"),
    Room(1, 1, 2, 50, "tighter"),
)


@dataclass(frozen=True)
class Document:
    template: str
    values: dict[str, Any]

    def _render(self, room: Room, data: bytes | None = None, only_summary: bool = False, boxes: int = 0) -> str:
        helpers = {"digits": digits, "tables": tables, "charts": charts, "words": gates, "metrics": METRICS}
        template = environment().get_template(self.template, globals=helpers)
        sealed = b64encode(data).decode() if data else None
        return template.render(self.values, room=room, sealed=sealed, only_summary=only_summary, boxes=boxes) + "\n"

    def html(self, data: bytes) -> bytes:
        """Carries `data`, the sealed JSON. The page is left open at its end, where its seal and sign-offs are added."""
        return self._render(ROOMS[0], data).encode()

    def pdf(self, attachments: Mapping[str, bytes], boxes: int) -> tuple[bytes, list[Box]]:
        """The PDF, and where its signature boxes are."""
        lacking: set[str] = set()

        def fits(room: Room) -> bool:
            return Printed(self._render(room, only_summary=True), lacking).page_of("end-of-summary") == 0

        while True:
            printed = Printed(self._render(ROOMS[0], boxes=boxes), lacking)
            if printed.page_of("end-of-summary") > 0:
                room = next(filter(fits, ROOMS[1:-1]), ROOMS[-1])
                printed = Printed(self._render(room, boxes=boxes), lacking)
            pdf, more = printed.write(attachments)
            if more <= lacking:
                break
            lacking |= more
        if lacking:
            report_lacking(lacking)
        return pdf, [printed.box(f"signature-{index}") for index in range(boxes)]


def record_document(assessment: Assessment, sealed: dict[str, Any]) -> Document:
    summary = summarise(assessment, sealed["evidence"])
    values = {"a": assessment, "record": sealed, "summary": summary, "clauses": clauses(assessment)}
    return Document("record.html.j2", values | {"least_covered": least_covered, "baseline_text": baseline_text})


def handoff_document(assessment: Assessment, sealed: dict[str, Any]) -> Document:
    return Document("handoff.html.j2", {"a": assessment, "record": sealed, "left_out_of_log": left_out_of_log})
