"""How a queue's owner agrees to take a release's work: as a role on its record. Nobody signs off a handoff."""

import json
from dataclasses import dataclass
from datetime import date, timedelta

from releaserecord.record.documents.handoff import Handoff


@dataclass(frozen=True)
class Step:
    """Something to do, and what to type for it."""

    words: str
    typed: str


def steps_to_agree(handoff: Handoff, today: date) -> list[Step]:
    """The role starts tomorrow, so that no release which is archived as cleared by today loses its clearance."""
    system = json.dumps(handoff.release.system, ensure_ascii=False)
    decision = "approve" if handoff.record_verdict == "pass" else 'accept-risk --comment "WHY"'
    return [
        Step("Make a key", 'releaserecord keygen keys/queue --name "YOUR NAME"'),
        Step(
            "Give queue.crt to whoever keeps the trust file, with this line for its “approvers:”",
            f"queue: {{signers: [keys/queue.crt], systems: [{system}], since: {today + timedelta(days=1)}}}",
        ),
        Step(
            "Sign the record's folder",
            f"releaserecord approve RECORD --role queue --key keys/queue.pem --trust trust.yaml --decision {decision}",
        ),
    ]
