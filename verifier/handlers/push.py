"""Before a call that may commit, push or open a pull request."""

from checks.commands.pushes import Kind, PushCommand, find_push_commands
from checks.commands.refs import Tip
from checks.commands.scan import Scan
from checks.commands.walk import walk
from checks.shell.powershell import as_posix
from checks.shell.syntax import Unreadable
from verifier.attribute.workspace import Workspace
from verifier.git import worktrees
from verifier.handlers.deadline import deadline
from verifier.hosts.base import Answer, CallStarting, Host, ShellCall
from verifier.judge.verdict import Stop
from verifier.policy.values import Policy
from verifier.record.catch_up import CatchUp
from verifier.record.recorder import Recorder
from verifier.subjects.commits import pass_judgement
from verifier.subjects.gate import Gate
from verifier.subjects.subject import Subject


def judge_call(event: CallStarting, host: Host, recorder: Recorder, policy: Policy) -> Answer:
    with deadline():
        found = _departures(event, Workspace(recorder.ledger, recorder.root, policy))
        gated = [each for each in found if ("commit" if each.kind is Kind.COMMIT else "push") in policy.gates]
        return _judge_all(gated, event, host, recorder) if gated else Answer()


def _departures(event: CallStarting, workspace: Workspace) -> list[PushCommand]:
    if not isinstance(event.call, ShellCall):
        return [PushCommand(Kind.PULL_REQUEST, event.folder)]
    line = as_posix(event.call.command) if event.call.dialect == "powershell" else event.call.command
    tree = workspace.projects(workspace.root_of(event.folder) or workspace.root).tree
    try:
        script = walk(line, event.folder, tree, workspace.wrappers, event.call.runs_git_hooks)
    except Unreadable:
        return []
    steps = [step for step in workspace.steps_at([event.folder]) if not step.tools]
    pushes = find_push_commands(Scan(script, tree, steps, workspace.wrappers), _locate)
    return [push._replace(tips=(tip,)) for push in pushes for tip in _with_merged(push.tips)]


def _locate(folder: str) -> tuple[str, str]:
    root = worktrees.repository_of(worktrees.real(folder))
    return root, worktrees.branch_of(root) if root else ""


def _with_merged(tips: tuple[Tip, ...]) -> list[Tip]:
    return [*(tip for tip in tips if "*" not in tip.start), *(Tip(start) for tip in tips for start in tip.merged)]


def _judge_all(found: list[PushCommand], event: CallStarting, host: Host, recorder: Recorder) -> Answer:
    CatchUp(recorder, host).with_transcript(event.transcript)
    gate, answer = Gate(recorder.ledger, Subject.of_session(recorder.root, recorder.session)), Answer()
    for departure in found:
        root = worktrees.worktree_of(worktrees.real(departure.folder))
        if root and (report := pass_judgement(gate, departure, Stop(root, event.folder))):
            if report["reason"]:
                return Answer(decision="block", reason=report["reason"])
            answer = Answer(notice=answer.notice or report["notice"])
    return answer
