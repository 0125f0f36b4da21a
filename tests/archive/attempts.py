"""An archive that is never signed, for tests of what earlier entries say about a new bundle."""

from world import counted_with_digests, edit, save

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.history.attempt import NewRecord, statuses_of
from releaserecord.archive.history.earlier import history_of
from releaserecord.archive.history.misses import misses_of
from releaserecord.archive.index import Index
from releaserecord.assess.assessment import assess
from releaserecord.record.base import FORMAT
from releaserecord.record.documents.archive_entry import EntryClaim

_SINCE_FORMAT_3 = ("definition", "right_ids", "joined_results", "slices")
_SINCE_FORMAT_2 = ("id_sample", "where", "requests", "labels", "errors", "split", "checks", "measures")


def artifacts(**digits):
    return {"release.artifacts": [{"name": name, "sha256": str(digit) * 64} for name, digit in digits.items()]}


class Archive:
    """Entries as `archive add` notes them. Each bundle is `bundle` with some changes, and has `files` unless told."""

    def __init__(self, folder, bundle, **files):
        self.folder, self.bundle, self.files = folder, bundle, files
        self.entries = []

    def _judge(self, changes, files, record_format=FORMAT):
        found = counted_with_digests(save(self.folder, edit(self.bundle, dict(changes)), **self.files | files))
        new = NewRecord.of(found.counted, found.sources, record_format)
        return new, assess(found.counted.but(history=history_of(Index(self.entries), new)))

    def check(self, changes=(), record_format=FORMAT, **files):
        return self._judge(changes, files, record_format)[1]

    def add(self, changes=(), claimed=(), **files):
        new, assessment = self._judge(changes, files)
        number = len(self.entries) + 1
        claim = {
            "record": f"{number:064}",
            "verdict": assessment.verdict,
            "statuses": statuses_of(assessment),
            "misses": misses_of(assessment),
            "retried": assessment.bundle.history.retried,
            "status": "awaiting",
            "sign_offs": {},
            "history_shown": True,
            "number": number,
            "previous": None,
            "added_at": "2026-01-01T00:00:00Z",
        }
        written = EntryClaim(**dict(new.attempt), **claim | dict(claimed)).model_dump_json()
        self.entries.append(Entry(b"", EntryClaim.from_json(written)))
        return assessment

    def as_in_format(self, number):
        """Takes from the newest entry what that format did not note."""
        claim = self.entries.pop().claim.but(misses=None)
        lacking = dict.fromkeys(_SINCE_FORMAT_3 + (_SINCE_FORMAT_2 if number == 1 else ()))
        claim = claim.but(evaluations={name: note.but(**lacking) for name, note in claim.evaluations.items()})
        if number == 1:
            claim = claim.but(statuses=None, retried=None, artifacts=None)
        self.entries.append(Entry(b"", claim))

    def eased(self, *given, **named):
        return eased(self.check(*given, **named))


def eased(assessment):
    """The keys that differ, and the other ways in which it tries again."""
    retries = assessment.bundle.history.retried
    return [word for retry in retries for word in [*retry.keys, *retry.changes] if word != "key-changed"]
