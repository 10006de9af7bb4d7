from checks.ecosystems.base import Candidate, Description, Ecosystem, affecting, find_above, find_in
from checks.ecosystems.tool import Check, Checks, Marks, Progress, Reader, Tool, located, servers
from checks.model import LINT, TEST
from checks.options import Options
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    launcher = "bundle exec " if find_above(root, ("Gemfile",), tree) else ""
    if tree.exists(f"{root}/spec"):
        test = Candidate(TEST, "rspec", f"{launcher}rspec")
    elif tree.exists(f"{root}/bin/rails"):
        test = Candidate(TEST, "minitest", "bin/rails test")
    elif find_in(root, ("Rakefile",), tree):
        test = Candidate(TEST, "minitest", f"{launcher}rake test")
    else:
        test = Candidate(TEST, "minitest", f"{launcher}ruby -Ilib -Itest -e '{_LOAD_ALL}'")
    candidates = (
        test,
        Candidate(LINT, "standardrb", f"{launcher}standardrb", find_above(root, (".standard.yml",), tree)),
        Candidate(LINT, "rubocop", f"{launcher}rubocop", find_above(root, (".rubocop.yml",), tree)),
    )
    return Description(candidates, "bundler")


def _a_test_file(check: Check, options: Options, tree: Tree) -> Checks | None:
    """`ruby` is a test run only where it is given a test."""
    given = (*options.words[:1], *options.values("-e"))
    return (check,) if any("_test.rb" in word or "test_" in word for word in given) else None


_LOAD_ALL = 'Dir["test/**/{*_test,test_*}.rb"].each { |file| require "./#{file}" }'
RSPEC = Reader(
    passed=(r"([1-9]\d*) examples?, 0 failures(?:, (?!\1 )\d+ pending)?$",),
    failed=(r"\d+ examples?, (?P<count>[1-9]\d*) failures?.*", r"\d+ examples?, .*errors? occurred.*"),
    empty=(r"0 examples, 0 failures$|(\d+) examples?, 0 failures, \1 pending$",),
    failures=(r"rspec '?(?P<path>[^\s:\[]+)\S* # (?P<name>.*)",),
    stopped=(r".*errors? occurred outside of examples",),
    progress=Progress(halts_with="--fail-fast"),
)
MINITEST = Reader(
    passed=(
        r"(?P<summary>(?P<all>[1-9]\d*) (?:runs|tests)), \d+ assertions, 0 failures, 0 errors, (?!(?P=all) skips)",
    ),
    failed=(
        r"\d+ (?:runs|tests), \d+ assertions, (?!0 failures, 0 e)(?P<count>\d+) failures, (?P<count_e>\d+) errors",
    ),
    empty=(r"0 (?:runs|tests), 0 assertions", r"(\d+) (?:runs|tests), .* 0 failures, 0 errors, \1 skips"),
    progress=Progress(starts=r"# Running:$", ends=r"Finished in ", halts_with="-f --fail-fast"),
    failures=(r"(?:.*\) )?(?:Failure|Error):\n(?P<name>[^\s#]+#.+?)(?: \[(?P<path>.+):\d+\])?:$",),
)
RUBOCOP = Reader(
    passed=(
        r"[1-9]\d* files? inspected, no offenses detected",
        r"\d+ files? inspected, (\d+) offenses? detected, \1 offenses? corrected",
    ),
    failed=(r"\d+ files? inspected, (?P<count>\d+) offenses? detected(?:$|, (?!(?P=count) offenses? corrected).*)",),
    empty=(r"0 files inspected",),
    failures=(rf" *{located()} (?:[CWEFR]: )?(?:\[Correctable\] )?(?P<name>[A-Z]\w+/\w+: .*)",),
    marks=Marks(("lib/a.rb:1:1: C: Style/Documentation: Missing.", "app/b.rb:2:1: F: Lint/Syntax: unexpected token")),
)
# With a value, `-n` and `-P` are the test runner's.
_RAKE_RUNS_NOTHING = (
    "-n= -P= -A -D -H -T -V --all --comments --describe --dry-run --execute --execute-print --prereqs --tasks --where"
)
_MINITEST = Tool(
    "minitest",
    "rails test, rails t",
    TEST,
    MINITEST,
    values="-e -I -r -s",
    names="-n --name -i --include",
    selects="--files",
    skips="-x --exclude",
    partial="--bisect -e=/* -e=test_*",  # to Rails, `-e` names the environment
    harmless="-b -f -p -w --backtrace --trace",
    variables={"DEFAULT_TEST": "--files", "DEFAULT_TEST_EXCLUDE": "--exclude"},
)
_RSPEC = Tool(
    "rspec",
    step=TEST,
    reader=RSPEC,
    names="-e --example -E --example-matches",
    excludes="--exclude-pattern",
    markers="-t --tag",
    redefines="--default-path",
    selects="-P --pattern",
    junit="-o --out",
    partial="--only-failures -n --next-failure --bisect",
    no_check="--dry-run --init -v",
    exit_zero="--failure-exit-code=0",
    values="-f -I -r --require --order",
    harmless="-b -p --backtrace --profile --trace",
    variables={"SPEC_OPTS": ""},
)
_RUBOCOP = Tool(
    "rubocop",
    "rubocop, rake rubocop",
    LINT,
    RUBOCOP,
    values="-f",
    redefines="-c --config",
    harmless="-P -D -E -S --no-fix --display-* --force-exclusion -c=*.rubocop.yml --config=*.rubocop.yml",
    skips="--only --except",
    no_check="--show-cops --auto-gen-config -L -V",
    fix="-a -A --autocorrect --autocorrect-all --auto-correct --fix",
)
TOOLS = (
    _RSPEC,
    _RSPEC._replace(
        spellings="rake spec",
        chdir="-C --directory",
        no_check=f"{_RSPEC.no_check} {_RAKE_RUNS_NOTHING}",
        variables={"SPEC_OPTS": "", "SPEC": "--pattern"},
    ),
    _MINITEST,
    _MINITEST._replace(
        spellings="rake test",
        chdir="-C --directory",
        redefines="--rakefile -E --execute-continue",
        no_check=_RAKE_RUNS_NOTHING,
        optional="-j",
        variables={
            "TEST": "--files",
            **dict.fromkeys(("N", "I"), "--name"),
            **dict.fromkeys(("X", "E"), "--exclude"),
            **dict.fromkeys(("TESTOPTS", "TESTOPT", "TEST_OPTS", "TEST_OPT", "A", "FILTER"), ""),
        },
    ),
    _MINITEST._replace(spellings="ruby", no_check="-c -v", refine=_a_test_file),
    _RUBOCOP,
    _RUBOCOP._replace(name="standardrb", spellings="standardrb, rake standard", captured=False),
    servers("rails server, rails s, guard, jekyll serve"),
)

ECOSYSTEM = Ecosystem(
    type="ruby",
    manifests=("Gemfile", "*.gemspec"),
    suffixes=(".rb", ".rake"),
    test_files=(r"_(spec|test)\.rb$", r"(^|/)test_(?!helper)[^/]*\.rb$"),
    configuration={
        **affecting((TEST,), "Gemfile Gemfile.lock *.gemspec .rspec Rakefile"),
        **affecting((LINT,), ".rubocop*.yml .standard.yml"),
    },
    describe=describe,
    tools=TOOLS,
    loosening=(r"--exclude-pattern|--tag ~|filter_run_excluding",),
)
