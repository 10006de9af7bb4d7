"""What the hooks that record do besides, once the dependencies are installed."""

import contextlib

from verifier.deadline import deadline
from verifier.errors import VerifierError
from verifier.policy import sources
from verifier.policy.values import Policy
from verifier.record.recorder import Recorder


def load_policy(recorder: Recorder) -> Policy | None:
    try:
        return sources.load_session_policy(recorder.state, recorder.root)
    except ImportError:  # the dependencies are still being installed
        return None


def read_calls(recorder: Recorder) -> None:
    """Read the stored calls into entries. A stop reads whatever is left, and tells of any fault."""
    with contextlib.suppress(ImportError, VerifierError), deadline():  # the dependencies may not be installed yet
        from verifier.attribute.calls import CallReader
        from verifier.attribute.project_files import ProjectFiles

        policy = sources.load_session_policy(recorder.state, recorder.root)
        CallReader(ProjectFiles(recorder.ledger, recorder.root, policy)).read_all()
