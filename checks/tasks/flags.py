"""The form in which a task runner's module classes the runner's own options. `checks.options` says how to list them."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from checks.options import Options, is_listed, parse
from checks.shell.words import arguments_in, is_known
from checks.tasks.model import Task


class Flags(NamedTuple):
    """The first four list flags by the values that they take. Each is harmless, or its module follows it."""

    switches: str = ""
    values: str = ""
    optional: str = ""
    lists: str = ""
    runs_nothing: str = ""  # list, explain or watch; `--help` and `--version` need no mention
    narrows: str = ""  # leave something out, in a way that the module does not follow
    variables: Mapping[str, str] = MappingProxyType({})  # the flag that each sets; empty where it holds arguments

    def parse(self, args: Sequence[str], words: int | None = None) -> Options:
        switches = f"{self.switches} {self.runs_nothing} {self.narrows}"
        return parse(args, self.values, optional=self.optional, lists=self.lists, switches=switches, words=words)

    def from_variables(self, environment: Mapping[str, str]) -> list[str]:
        return arguments_in(environment, self.variables)

    def run_nothing(self, options: Options) -> bool:
        return options.has(f"-h --help --version {self.runs_nothing}")

    def classes(self, flag: str) -> bool:
        listed = " ".join((self.switches, self.values, self.optional, self.lists, self.runs_nothing, self.narrows))
        return is_listed(flag, "", listed) or is_listed(flag.replace("--no-", "--"), "", listed)

    def doubting(self, tasks: Iterable[Task], options: Options) -> tuple[Task, ...]:
        """The tasks, each with those of the options that may leave a part of it out."""
        narrowed_by = tuple(options.only(self.narrows).as_typed())
        in_doubt = tuple(flag for flag, _ in options.flags if is_known(flag) and not self.classes(flag))
        return tuple(task._replace(narrowed_by=narrowed_by, in_doubt=in_doubt) for task in tasks)
