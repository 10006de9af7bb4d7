"""`verify report`."""

from argparse import Namespace

from verifier.cli import terminal
from verifier.cli.asking import Asking
from verifier.cli.statuses import MISSING, VERIFIED
from verifier.errors import VerifierError
from verifier.git import outgoing
from verifier.git.history import History
from verifier.report.data import as_json
from verifier.report.markdown import markdown
from verifier.secrets import json_for_sharing
from verifier.subjects.branch import describe_branch
from verifier.subjects.subject import Subject


def run(arguments: Namespace, root: str) -> int:
    base = arguments.base or outgoing.base_branch(History(root))
    if not base:
        raise VerifierError("there is no branch called main or master to compare with; name one with --base")
    asking = Asking(root, commits=Subject.of_commits(root, base))
    for problem in asking.evaluation.policy.problems:
        terminal.warn(problem)
    verdict = asking.verdict()
    report = markdown(verdict, describe_branch(asking.evaluation, asking.stop))
    if arguments.json:
        terminal.say_json(json_for_sharing(as_json(verdict)) | {"markdown": report})
    else:
        print(report)
    return VERIFIED if verdict.is_whole_here else MISSING
