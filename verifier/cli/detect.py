"""`verify detect`."""

from argparse import Namespace

from checks.model import Project
from checks.paths import shown
from checks.projects.unreadable import all_unreadable
from verifier.attribute.project_files import projects_in
from verifier.cli import terminal
from verifier.judge.findings import Finding, Kind
from verifier.policy import sources, texts
from verifier.policy.values import Policy
from verifier.report.findings import finding_text
from verifier.report.quoting import command_from
from verifier.values import Json


def run(arguments: Namespace, root: str) -> int:
    policy = present_policy(root)
    for problem in policy.problems:
        terminal.warn(problem)
    for path, cause in all_unreadable(projects_in(root, policy)):
        terminal.warn(finding_text(Finding(Kind.UNREADABLE, path, value=cause), root))
    projects = [as_json(project, root) for project in detected(root, policy)]
    if arguments.json:
        terminal.say_json({"projects": projects})
    else:
        show(projects)
    return 0


def present_policy(root: str) -> Policy:
    return sources.of_texts(texts.of_worktree(root))


def detected(root: str, policy: Policy) -> list[Project]:
    projects = projects_in(root, policy).all()
    return sorted(projects, key=lambda project: not project.steps)


def as_json(project: Project, root: str) -> Json:
    steps = {
        step.name: {"command": command_from(root, step), "source": shown(step.source, root), "bundles": step.bundles}
        for step in project.steps
    }
    return {"root": shown(project.root, root), "type": project.type, "steps": steps}


def show(projects: list[Json]) -> None:
    for project in projects:
        terminal.say(f"{project['root']} ({project['type']}){'' if project['steps'] else ': no steps'}")
        width = max((len(step["command"]) for step in project["steps"].values()), default=0)
        for name, step in project["steps"].items():
            remark = "; it bundles, so only its own configuration owes it" if step["bundles"] else ""
            terminal.say(f"  {name:10} {step['command']:{width}}  from {step['source']}{remark}")
    if not projects:
        terminal.say("No project found, so nothing is ever owed here. Name the steps under [steps] in verifier.toml.")
