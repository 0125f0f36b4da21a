"""What the handoff's sections are made from."""

import math
from dataclasses import dataclass
from typing import ClassVar

from releaserecord.record.documents.handoff import MAY_HAVE_HAPPENED, Handoff, OpenRequest
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.assessed import AssessedQueue


@dataclass(frozen=True)
class HandoffPage:
    kind: ClassVar[str] = "Review handoff"

    handoff: Handoff
    assessment: Assessment
    queue: AssessedQueue

    @property
    def stuck_after(self) -> float:
        """With no forecast, it is not known how long a review should take."""
        return self.handoff.forecast.stuck_after if self.handoff.forecast else math.inf

    @property
    def stuck(self) -> list[OpenRequest]:
        return [request for request in self.open_requests if request.is_stuck(self.stuck_after)]

    @property
    def open_requests(self) -> list[OpenRequest]:
        """Oldest first. None are known without a log."""
        return self.handoff.log.open if self.handoff.log else []

    @property
    def to_check_first(self) -> list[OpenRequest]:
        """The requests with an attempted action, and then those whose action's state is unknown."""
        requests = []
        for state in MAY_HAVE_HAPPENED:
            requests += [request for request in self.open_requests if request.state == state]
        return requests
