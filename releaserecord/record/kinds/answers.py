"""Each answer is right or wrong."""

from releaserecord.record.kinds.definition import Kind

ANSWERS = Kind(name="answers", count_keys=("wrong",), takes_audit=True, takes_right_when=True)
