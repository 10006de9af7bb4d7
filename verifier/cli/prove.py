"""`verify prove`."""

import os
import time
from argparse import Namespace

from checks.model import PROVE, Outcome, Step
from checks.proof.model import Proof
from verifier import hosts
from verifier.attribute.own_command import receipt_of
from verifier.cli import terminal
from verifier.cli.asking import Asking
from verifier.cli.running import run_all
from verifier.cli.statuses import MISSING, VERIFIED
from verifier.report import proof as report
from verifier.subjects.changed_files import ChangedFiles


def is_asked_for(arguments: Namespace, asking: Asking) -> bool:
    return bool(arguments.command == PROVE and not arguments.dry_run)


def steps(asking: Asking) -> list[Step]:
    return ChangedFiles(asking.evaluation, asking.stop).proof_steps()


def run(arguments: Namespace, asking: Asking) -> int:
    root, started, files = asking.stop.root, time.time(), ChangedFiles(asking.evaluation, asking.stop)
    results = run_all(files.proof_steps(), asking, arguments, files)
    outcomes = {step: result.deciding_for(step).outcome for step, result in results.items()}
    proofs = [result.proof for result in results.values() if result.proof]
    receipt = receipt_of(outcomes, root, started) if outcomes and hosts.current().is_agents_shell(os.environ) else ""
    proof = Proof(
        files=tuple(file for proof in proofs for file in proof.files),
        tests=tuple(test for proof in proofs for test in proof.tests),
        old_tests=tuple(old for proof in proofs for old in proof.old_tests),
    )
    if arguments.json:
        terminal.say_json(report.as_json(proof, root) | ({"receipt": receipt} if receipt else {}))
    else:
        terminal.say(f"{report.closing(proof, outcomes.values())} {receipt}".rstrip())
    return VERIFIED if all(outcome is Outcome.PASSED for outcome in outcomes.values()) else MISSING
