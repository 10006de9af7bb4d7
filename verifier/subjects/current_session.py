"""A session as the command line finds it, between two of its stops."""

import os
from typing import NamedTuple

from verifier import hosts
from verifier.errors import VerifierError
from verifier.hosts.interface import Host
from verifier.ledger.calls import OPEN
from verifier.ledger.database import Ledger
from verifier.record.catch_up import CatchUp
from verifier.record.recorder import Recorder
from verifier.values import MAIN


class UnknownSessionError(VerifierError):
    pass


class CurrentSession(NamedTuple):
    session: str
    agent: str = MAIN
    final_message: str = ""


def find_current_session(
    ledger: Ledger, root: str, session: str | None, transcript: str | None
) -> CurrentSession | None:
    """Return the session that is named, or else the one that we run in. Bring `ledger`, a copy, up to date with it."""
    host = hosts.current()
    if transcript and not os.path.isfile(transcript):
        raise VerifierError(f"{transcript} is not a file; transcripts are under {host.transcripts.folder()}")
    if session or transcript:
        return _find_named_session(ledger, root, session or hosts.session_of(transcript or ""), transcript)
    if not (session := host.current_session(os.environ) or _find_calling_session(ledger, host)):
        return None
    transcript = host.transcripts.find(session)
    if not transcript and not ledger.state(session).policy_texts():
        return None
    catch_up = CatchUp(Recorder(ledger, session, root), host)
    catch_up.with_transcript(transcript)
    callers = [call.agent for call in catch_up.calls(OPEN) if "verify" in call.command]
    catch_up.close_open_calls(None)
    return CurrentSession(session, callers[-1] if callers else MAIN, catch_up.final_message)


def _find_calling_session(ledger: Ledger, host: Host) -> str:
    """Return the session of the open call that runs us, for a host that does not tell its agent's shell."""
    if not host.is_agents_shell(os.environ):
        return ""
    callers = [call for call in ledger.calls.unread(OPEN) if "verify" in call.command]
    return next((call.session for call in reversed(callers) if host.transcripts.find(call.session)), "")


def _find_named_session(ledger: Ledger, root: str, session: str, transcript: str | None) -> CurrentSession:
    transcript = transcript or hosts.transcript_of(session)
    host = hosts.writer_of(transcript)
    is_recorded = bool(ledger.state(session).policy_texts())
    if not is_recorded and not transcript:
        raise UnknownSessionError(f"session {session} is not in the ledger and has no transcript; see `verify log`")
    catch_up = CatchUp(Recorder(ledger, session, root), host)
    catch_up.with_transcript(transcript)
    if not is_recorded and catch_up.folder and not os.path.isdir(catch_up.folder):
        # Its edits would all lie outside any project, and pass.
        raise VerifierError(
            f"{transcript} is of a session in {catch_up.folder}, which is not here; use `verify replay`"
        )
    catch_up.close_open_calls(None)
    return CurrentSession(session, final_message=catch_up.final_message)
