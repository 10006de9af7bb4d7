"""Before a call that may commit, push or open a pull request."""

from checks.commands.pushes import Kind, PushCommand, find_push_commands
from checks.commands.scan import Scan
from checks.commands.walk import walk
from checks.shell.powershell import as_posix
from checks.shell.syntax import Unreadable
from verifier.attribute.calls import CallReader
from verifier.attribute.project_files import ProjectFiles
from verifier.deadline import deadline
from verifier.git import worktrees
from verifier.hosts.base import Answer, CallStarting, ShellCall
from verifier.hosts.interface import Host
from verifier.judge.verdict import Stop
from verifier.policy.values import Policy
from verifier.record.catch_up import CatchUp
from verifier.record.recorder import Recorder
from verifier.subjects.outgoing import find_outgoing_contents
from verifier.subjects.push import judge_outgoing


def judge_call(event: CallStarting, host: Host, recorder: Recorder, policy: Policy) -> Answer:
    with deadline():
        files = ProjectFiles(recorder.ledger, recorder.root, policy)
        found = _find_pushes(event, files)
        gated = [push for push in found if ("commit" if push.kind is Kind.COMMIT else "push") in policy.gates]
        if not gated:
            return Answer()
        CatchUp(recorder, host).with_transcript(event.transcript)
        CallReader(files).read_all()
        return _judge_all(gated, event.folder, files, recorder.session)


def _find_pushes(event: CallStarting, files: ProjectFiles) -> list[PushCommand]:
    if not isinstance(event.call, ShellCall):
        return [PushCommand(Kind.PULL_REQUEST, event.folder)]
    line = as_posix(event.call.command) if event.call.dialect == "powershell" else event.call.command
    tree = files.projects(files.root_of(event.folder) or files.root).tree
    try:
        script = walk(line, event.folder, tree, files.wrappers, event.call.runs_git_hooks)
    except Unreadable:
        return []
    steps = files.steps_at([event.folder])
    return list(find_push_commands(Scan(script, tree, steps, files.wrappers), _locate))


def _locate(folder: str) -> tuple[str, str]:
    root = worktrees.repository_of(worktrees.real(folder))
    return root, worktrees.branch_of(root) if root else ""


def _judge_all(pushes: list[PushCommand], folder: str, files: ProjectFiles, session: str) -> Answer:
    """Return the first refusal, or else the first notice."""
    notice = ""
    for push in pushes:
        root = worktrees.worktree_of(worktrees.real(push.folder))
        if not root:
            continue
        for content in find_outgoing_contents(push, files, root):
            report = judge_outgoing(push, content, Stop(root, folder), files, session) or {}
            if report.get("reason"):
                return Answer(decision="block", reason=report["reason"])
            notice = notice or report.get("notice", "")
    return Answer(notice=notice)
