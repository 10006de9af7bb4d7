"""A verdict as workflow commands of GitHub Actions, which show beside a pull request's files."""

from collections.abc import Iterator

from checks.paths import shown
from verifier.judge.findings import Kind
from verifier.judge.verdict import Verdict
from verifier.report import text
from verifier.report.findings import finding_text, merged, name_of
from verifier.report.quoting import command_from, label, printable
from verifier.secrets import for_sharing

IN_A_MESSAGE = str.maketrans({"%": "%25"})
IN_A_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(verdict: Verdict) -> Iterator[str]:
    root = verdict.stop.root
    for status in verdict.missing:
        title = f"{label(status.step, root)}: {status.state}"
        placed = [failure for failure in status.failures if failure.path]
        for failure in placed[: text.MAX_NAMES]:
            yield workflow_command("error", title, shown(failure.path, root), name_of(failure, status.step, root))
        if not placed:
            yield workflow_command(
                "error", title, "", f"{command_from(root, status.to_run)} ({text.why(status, root)})"
            )
    for finding in merged(verdict.findings):
        level = "notice" if finding.kind is Kind.REWRITTEN else "warning"
        yield workflow_command(level, finding.kind, shown(finding.path, root), finding_text(finding, root))


def workflow_command(level: str, title: str, path: str, message: str) -> str:
    properties = {"file": path, "title": title}
    given = (f"{name}={printable(value).translate(IN_A_PROPERTY)}" for name, value in properties.items() if value)
    return f"::{level} {','.join(given)}::{printable(for_sharing(message)).translate(IN_A_MESSAGE)}"
