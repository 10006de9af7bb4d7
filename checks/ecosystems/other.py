"""Languages that have no module: only a Makefile or the policy can say how they are checked."""

from checks.ecosystems.base import Description, Ecosystem
from checks.ecosystems.tool import Marks, Reader, Tool, formatter, located
from checks.model import LINT, TEST

MARKDOWNLINT = Reader(
    passed=(r"Summary: 0 (?:error|issue)",),
    failed=(r"Summary: (?P<count>[1-9]\d*) (?:error|issue)",),
    failures=(rf"{located('mdx?')} (?:error )?(?P<name>MD\d+.*)",),
    marks=Marks(("a.md:1 MD041/first-line-heading First line",), on_stderr=True),
)
SHELLCHECK = Reader(
    failures=(r" *\^-*\^? (?P<name>SC\d+.*)", rf"{located()} \w+: (?P<name>.*\[SC\d+\])"),
    heading=r"In (?P<path>.+) line \d+:$",
    marks=Marks(("^-- SC2086 (info): Double quote to prevent globbing.",)),
)

ECOSYSTEM = Ecosystem(
    type="unknown",
    manifests=(),
    suffixes=tuple(".sh .bash .bats .lua .pl .pm .zig .hs .ml .erl .clj .nim .jl .r .R .f90 .asm .s .v".split()),
    test_files=(r"\.bats$", r"((^|/)test_[^/]*|_(test|spec))\.\w+$"),
    configuration={},
    describe=lambda root, tree: Description(build_system="make"),
    tools=(
        Tool(
            "bats",
            step=TEST,
            names="-f --filter",
            skips="--negative-filter --filter-status",
            markers="--filter-tags",
            no_check="-c --count -v",
            harmless="-p -t -T --tap --timing --print-output-on-failure",
            adds="-r --recursive",
        ),
        Tool("shellcheck", step=LINT, reader=SHELLCHECK, values="-s -f -P", harmless="-x", minor=True),
        Tool(
            "markdownlint",
            "markdownlint, markdownlint-cli2",
            LINT,
            MARKDOWNLINT,
            redefines="-c --config",
            fix="--fix",
            minor=True,
        ),
        formatter("shfmt", fix="-w"),
    ),
)
