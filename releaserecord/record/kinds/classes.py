"""Each answer is one of a list of classes."""

from releaserecord.record.kinds.definition import Kind

CLASSES = Kind(
    name="classes",
    has_classes=True,
    count_keys=("support", "confusion"),
    takes_audit=True,
    usual_gates=("recall", "selective_risk"),
)
