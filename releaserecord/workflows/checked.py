"""What `check` gives to Python."""

from collections.abc import Sequence

from pydantic import PrivateAttr

from releaserecord.record.assessment import Assessment
from releaserecord.record.record import Source
from releaserecord.record.standards import SystemStandards


class Checked(Assessment):
    """An assessment that nobody has signed. A notebook shows it as page 1."""

    _sources: Sequence[Source] = PrivateAttr(())
    _standards: SystemStandards | None = PrivateAttr(None)

    @classmethod
    def of(cls, assessment: Assessment, sources: Sequence[Source], standards: SystemStandards | None) -> "Checked":
        """`sources` are the files that were read, without which page 1 would call the counts typed."""
        checked = cls.model_construct(**dict(assessment))
        checked._sources = sources
        checked._standards = standards
        return checked

    def __eq__(self, other: object) -> bool:
        """Equal to any assessment with the same content, such as the one that `build` gives."""
        return isinstance(other, Assessment) and dict(self) == dict(other)

    def _repr_html_(self) -> str:
        from releaserecord.report.notebook import NOT_SIGNED, notebook_page  # a plain check lays out no page

        return notebook_page(self, self._sources, NOT_SIGNED, self._standards)
