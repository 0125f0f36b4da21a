"""Which entries a renewal has disowned, because they were signed with a stolen key. No I/O and no clock.

A disowned entry stays in the chain, but carries nobody's word. `Index` hears it only against a release.
"""

from collections.abc import Sequence
from datetime import datetime

from releaserecord.archive.chain.entry import Disowning, Entry
from releaserecord.days import day_of
from releaserecord.record.documents.archive_entry import DisownedEntry, EntryClaim, EventClaim, RenewalClaim
from releaserecord.signing.signature import Chain, name_of, parsing, spell_time
from releaserecord.signing.trust import Trust

STEPS = (
    "If the key was stolen, keep it listed, as `{certificate: FILE, until: DAY}`. DAY is its last safe day: not before "
    "its last honest entry, and not after today. List a new key, and with that run `archive renew --head DIGEST`, "
    "giving the digest of the last entry before the theft. What the stolen key signed after that head is then disowned"
)


def has_ended(chain: Chain, role: str | None, trust: Trust, now: datetime) -> bool:
    """Whether the key's `until` is today or earlier, as an issuer or in this role. A later one is only a plan."""
    last_days = [trust.last_day(chain, capacity) for capacity in (None, role)]
    return any(day is not None and day <= day_of(now) for day in last_days)


def to_disown(after_the_head: Sequence[Entry], trust: Trust, now: datetime) -> list[DisownedEntry]:
    """Those that a key which has ended signed, and any stranger's for which such an entry vouched."""
    found: list[DisownedEntry] = []
    for entry in reversed(after_the_head):
        chain, role = entry.unseal().signature.chain, entry.claim.approver
        is_listed = trust.allows(chain, role, min(_date_of(entry), now))
        if has_ended(chain, role, trust, now) or (found and not is_listed):
            found.append(DisownedEntry(number=entry.number, signer=name_of(chain[0])))
    return found[::-1]


def with_disowned(entries: Sequence[Entry], pending: Sequence[DisownedEntry], now: datetime) -> list[Entry]:
    """The entries, each marked if it is disowned. `pending` is what a renewal that is to follow them disowns.

    The newest word holds, so a disowned renewal disowns nothing. A disowned entry's date is moved, if need be, to lie
    between those of the entries that stand: it then neither locks the archive, nor moves another entry's date.
    """
    marks = {disowned.number: (len(entries) + 1, disowned) for disowned in pending}
    for entry in reversed(entries):
        if isinstance(entry.claim, RenewalClaim) and entry.number not in marks:
            earlier = [disowned for disowned in entry.claim.disowns or [] if disowned.number < entry.number]
            marks |= {disowned.number: (entry.number, disowned) for disowned in earlier}
    marked = list(entries)
    for place, entry in enumerate(entries):
        if entry.number not in marks:
            continue
        renewal, disowned = marks[entry.number]
        latest = next((_date_of(later) for later in entries[place:] if later.number not in marks), now)
        date = min(_date_of(entry), latest)
        if place:
            date = max(date, _date_of(marked[place - 1]))
        disowning = Disowning(renewal, disowned.signer, entry.claim.added_at, disowned.issued_its_record)
        marked[place] = Entry(entry.envelope, entry.claim.but(added_at=spell_time(date)), disowning)
    return marked


def _date_of(entry: Entry) -> datetime:
    with parsing(f"entry {entry.number}"):
        return entry.added_at


def disowned_lines(entries: Sequence[Entry]) -> list[str]:
    """A sentence for each of these entries that is disowned."""
    return [
        f"Entry {entry.number} is disowned, by entry {mark.by}: {_what_it_says(entry)}, signed with the key of "
        f"{mark.signer} and dated {mark.dated}."
        for entry in entries
        if (mark := entry.disowned)
    ]


def _what_it_says(entry: Entry) -> str:
    claim = entry.claim
    if isinstance(claim, EventClaim):
        still = " (which still counts)" if claim.what == "withdrawn" else ""
        return f"{claim.system} {claim.version} {claim.what}{still}"
    if isinstance(claim, EntryClaim):
        counts = "reject" in claim.sign_offs.values() or claim.verdict != "pass"
        still = " (which still counts against it)" if counts else ""
        return f"a copy of {claim.system} {claim.version}, {claim.verdict}, {claim.status}{still}"
    return "a renewal"
