"""From an AI evaluation to a signed release record, or a refusal."""

from importlib import import_module
from typing import TYPE_CHECKING

from releaserecord.problems import MachineFailure, NotAuthentic, Problem, Refusal, require_supported_system
from releaserecord.version import __version__

if TYPE_CHECKING:
    from releaserecord.workflows.build import build
    from releaserecord.workflows.check import check
    from releaserecord.workflows.propose import propose
    from releaserecord.workflows.threshold import threshold
    from releaserecord.workflows.verify import verify
else:

    def __getattr__(name):
        """Each job's libraries are loaded when it is first used."""
        if name not in ("build", "check", "propose", "threshold", "verify"):
            raise AttributeError(name)
        require_supported_system()
        return getattr(import_module(f"releaserecord.workflows.{name}"), name)


__all__ = [
    "MachineFailure",
    "NotAuthentic",
    "Problem",
    "Refusal",
    "__version__",
    "build",
    "check",
    "propose",
    "threshold",
    "verify",
]
