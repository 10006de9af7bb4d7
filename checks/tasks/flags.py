"""The form in which a task runner's module classes the runner's own options. `checks.options` says how to list them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from checks.options import Options, is_listed, parse
from checks.shell.words import NO_VARIABLES, Environment, arguments_in


class Flags(NamedTuple):
    """The first four list flags by the values that they take. Each is harmless, or its module follows it."""

    switches: str = ""
    values: str = ""
    optional: str = ""
    lists: str = ""
    chdir: str = ""  # name the folder to work in
    runs_nothing: str = ""  # list, explain or watch; `--help` and `--version` need no mention
    narrows: str = ""  # leave something out, in a way that the module does not follow
    variables: Mapping[str, str] = NO_VARIABLES  # the flag that each sets; empty where it holds arguments
    # For a runner that hands all after the task's name to the task: a pattern for the words that may come before it.
    verbs: str = ""
    respell: Callable[[list[str]], Iterable[str]] = list  # gives the arguments a form that can be parsed

    def parse(self, args: Sequence[str], environment: Environment) -> tuple[list[str], Options]:
        """Return the verbs, and all else."""
        args = list(self.respell([*arguments_in(environment, self.variables), *args]))
        verbs: list[str] = []
        flags: tuple[tuple[str, str], ...] = ()
        while True:
            options = parse(
                args,
                f"{self.values} {self.chdir}",
                optional=self.optional,
                lists=self.lists,
                switches=f"{self.switches} {self.runs_nothing} {self.narrows}",
                words=1 if self.verbs else None,
            )
            flags += options.flags
            if not (self.verbs and options.words and re.fullmatch(self.verbs, options.words[0])):
                return verbs, options._replace(flags=flags)
            verbs += options.words
            args = options.rest

    def classes(self, flag: str) -> bool:
        listed = " ".join(
            (self.switches, self.values, self.optional, self.lists, self.chdir, self.runs_nothing, self.narrows)
        )
        return is_listed(flag, "", listed) or is_listed(flag.replace("--no-", "--"), "", listed)
