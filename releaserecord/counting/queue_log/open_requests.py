"""Lists the requests that the review team still has to deal with."""

from typing import NamedTuple

import numpy as np

from releaserecord.counting.queue_log.cells import Cells
from releaserecord.counting.queue_log.timeline import Timeline, waited
from releaserecord.record.counted.queue import ReviewQueue
from releaserecord.record.documents.handoff import ActionState, OpenRequest
from releaserecord.text import fold

_STATES: dict[str, ActionState] = {"proposed": "proposed", "attempted": "attempted"}


class _Texts(NamedTuple):
    """What a request's row says. Each field is named for its role."""

    id: str
    reason: str
    action: str
    action_state: str
    assignee: str


def open_requests(cells: Cells, timeline: Timeline, plan: ReviewQueue) -> list[OpenRequest]:
    """The unresolved requests, oldest first. An abandoned one is listed only if its action may have happened."""
    is_unresolved = np.isnan(timeline.resolved)
    arrived = timeline.arrived[is_unresolved]
    now = timeline.now[is_unresolved]
    is_abandoned = timeline.is_abandoned[is_unresolved]
    in_review = now - timeline.started[is_unresolved]
    is_waiting = np.isnan(in_review) & ~is_abandoned
    time_to_target = plan.wait_target.within - waited(plan, arrived, now)

    listed = []
    for index, texts in enumerate(_texts_of(cells, timeline.rows[is_unresolved].tolist())):
        request = OpenRequest(
            id=texts.id,
            age=float(now[index] - arrived[index]),
            time_to_target=float(time_to_target[index]) if is_waiting[index] else None,
            abandoned=bool(is_abandoned[index]),
            reason=texts.reason,
            action=texts.action,
            state=_action_state(cells, texts),
            assignee=texts.assignee or None,
            in_review=None if np.isnan(in_review[index]) else float(in_review[index]),
        )
        if request.may_have_happened or not request.abandoned:
            listed.append(request)
    return sorted(listed, key=lambda request: (-request.age, request.id))


def _texts_of(cells: Cells, rows: list[int]) -> list[_Texts]:
    """In a log with no ids, a request is known by its place in the file."""
    if not rows:
        return []
    columns = ", ".join(f"trim({cells.text(role)})" for role in _Texts._fields)
    chosen = cells.engine.constants({"row": "BIGINT"}, ([row] for row in rows))
    sql = f"SELECT {columns} FROM {cells.view} JOIN {chosen} USING (row) ORDER BY row"
    found = [_Texts(*values) for values in cells.engine.all(sql)]
    if cells.has("id"):
        return found
    lines = cells.loaded.lines(rows)
    return [texts._replace(id=f"{cells.loaded.unit} {line}") for texts, line in zip(found, lines, strict=True)]


def _action_state(cells: Cells, texts: _Texts) -> ActionState | None:
    """None when the request had no action. A log with states and no column of actions cannot show that."""
    logged = _STATES.get(fold(texts.action_state))
    if logged:
        return logged
    if texts.action or (cells.has("action_state") and not cells.has("action")):
        return "unknown"
    return None
