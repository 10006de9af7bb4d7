import re

from checks.ecosystems import pao
from checks.ecosystems.base import Candidate, Description, Ecosystem, affecting, find_in
from checks.ecosystems.tool import Check, Checks, Marks, Progress, Reader, Tool, formatter, servers
from checks.model import LINT, TEST, TYPECHECK
from checks.options import Options
from checks.tree import Tree


def describe(root: str, tree: Tree) -> Description:
    if tree.exists(f"{root}/artisan"):
        test = Candidate(TEST, "pest", "php artisan test")
    elif '"pestphp/pest"' in tree.text(f"{root}/composer.json"):
        test = Candidate(TEST, "pest", "vendor/bin/pest")
    else:
        has_suites = find_in(root, ("phpunit*.xml*",), tree)
        test = Candidate(TEST, "phpunit", "vendor/bin/phpunit" if has_suites else "vendor/bin/phpunit tests")
    candidates = (
        test,
        Candidate(LINT, "phpcs", "vendor/bin/phpcs", find_in(root, ("phpcs.xml*", ".phpcs.xml*"), tree)),
        Candidate(TYPECHECK, "phpstan", "vendor/bin/phpstan analyse", find_in(root, ("phpstan*.neon*",), tree)),
    )
    return Description(candidates, "composer")


def _whole_class(check: Check, options: Options, tree: Tree) -> Checks:
    if re.fullmatch(r"[A-Z]\w*Test", name := options.last("--filter")):
        return (check._replace(selection=check.selection._replace(matching=(name,)).without(f"--filter {name}")),)
    return (check,)


_PROGRESS = Progress(
    starts=r"PHPUnit \d\S* by ",
    ends=r"Time: ",
    ran=rf'OK \(| *Tests: +(?!(\d+), Assertions: 0, Skipped: \1\.)|{pao.RESULT}"\w+","tests":\d+,"passed":[1-9]',
    halts_with="--stop-on-failure --stop-on-error --stop-on-defect --bail",
)
PHPUNIT = Reader(
    passed=(
        r"OK \((?P<summary>\d+ tests?), \d+ assertions?\)",
        r"OK, but .*!$",
        rf'{pao.RESULT}"passed","tests":\d+,(?P<summary>"passed":[1-9]\d*)',
    ),
    failed=(
        r"(?:FAILURES|ERRORS)!$",
        r"Tests: \d+, Assertions: \d+(?=, [EF])(?:, Errors: (?P<count_e>\d+))?(?:, Failures: (?P<count>\d+))?",
        rf'{pao.RESULT}"(?P<summary>failed)","tests":[1-9](?:\d*,"passed":-?\d+,"errors":(?P<count>\d+))?',
    ),
    empty=(
        r"No tests executed!|Tests: (\d+), Assertions: 0, Skipped: \1\.",
        rf'{pao.RESULT}"\w+","tests":\d+,"passed":0,',
    ),
    failures=(
        r"\d+\) (?P<name>[\w\\]+::.+)\n(?=Failed asserting|[\w\\]*(?:Error|Exception))",
        pao.FAILURE,
    ),
    progress=_PROGRESS,
    decode=pao.decode,
)
PEST = Reader(
    passed=(
        r" *Tests: +(?!.*failed)(?P<summary>(?:\d+ [a-z]+, )*\d+ passed) \(\d+ assertions?\)",
        *PHPUNIT.passed,
    ),
    failed=(r" *Tests: +(?:\d+ [a-z]+, )*(?P<count>\d+) failed.*\(\d+ assertions?\)", *PHPUNIT.failed),
    empty=(r" *INFO +No tests found", *PHPUNIT.empty),
    failures=(r" +FAILED +(?P<name>\S+ > .+?)(?: {2,}.*)?$", *PHPUNIT.failures),
    progress=_PROGRESS,
    decode=pao.decode,
)
_PHPUNIT = Tool(
    "phpunit",
    "phpunit, paratest, simple-phpunit",
    TEST,
    PHPUNIT,
    harmless="-p --testdox --compact --stop-on-* --display-* --interaction -c=*phpunit.xml*"
    " --configuration=*phpunit.xml*",
    values="-d --processes --coverage-html --coverage-clover --order-by",
    tightens="--fail-on-*",
    names="--filter",
    skips="--group --covers --uses --requires-php-extension --exclude-filter --shard --run-test-id --impacted-by"
    " --impacted-by-file --test-files-file --test-id-filter-file --assignee --issue --pr --pull-request --ticket",
    suites="--testsuite",
    redefines="-c --configuration --exclude-testsuite --test-suffix --test-directory",
    partial="--dirty --only-impacted --no-configuration --ai --filtered --flaky --mutate --notes",
    junit="--log-junit",
    no_check="--list-* --generate-configuration --migrate-configuration --check-version --atleast-version"
    " --warm-coverage-cache --init --todo --todos --type-coverage --baseline --validate-configuration"
    " --check-php-configuration --manifest --sbom --composer-lock",
    refine=_whole_class,
)
TOOLS = (
    _PHPUNIT,
    _PHPUNIT._replace(name="pest", spellings="pest, artisan test", reader=PEST, watch="--watch", captured=False),
    Tool(
        "phpstan",
        "phpstan, phpstan analyse, phpstan analyze",
        TYPECHECK,
        Reader(
            passed=(r" *\[OK\] No errors", rf'{pao.RESULT}"passed",(?P<summary>"errors":0)'),
            failed=(
                r" *\[ERROR\] Found (?P<count>\d+) errors?",
                rf'{pao.RESULT}"failed",(?P<summary>"errors":(?P<count>\d+))',
            ),
            empty=(r" *(?:\[ERROR\]|! \[NOTE\]) No files found to analyse",),
            failures=(r" +:?\d+ {2,}(?P<name>\S.*)", pao.FAILURE),
            decode=pao.decode,
            heading=r" +Line +(?P<path>\S+\.php)",
        ),
        values="--memory-limit --error-format",
        redefines="-c --configuration -l --level",
        harmless="--interaction -c=*phpstan.neon* --configuration=*phpstan.neon*",
        no_check="-b --generate-baseline",
        captured=False,
    ),
    Tool(
        "phpcs",
        step=LINT,
        reader=Reader(
            failed=(r"FOUND (?P<count>\d+) ERRORS?.*",),
            broken=(r"ERROR: ",),
            failures=(r" *\d+ \| (?:ERROR|WARNING) +\| (?:\[.\] )?(?P<name>.*)",),
            heading=r"FILE: (?P<path>.+)",
            marks=Marks((" 1 | ERROR | Missing file doc comment",), blank_lines=1),
        ),
        no_check="-i -e",
    ),
    formatter("pint", "pint, php-cs-fixer fix, phpcbf", no_check="--test --dry-run"),
    servers("artisan serve"),
)

ECOSYSTEM = Ecosystem(
    type="php",
    manifests=("composer.json",),
    suffixes=(".php",),
    test_files=(r"Test\.php$",),
    configuration={
        **affecting((TEST, TYPECHECK), "composer.json composer.lock"),
        **affecting((TEST,), "phpunit*.xml*"),
        **affecting((LINT,), "phpcs.xml* .phpcs.xml*"),
        **affecting((TYPECHECK,), "phpstan*.neon*"),
    },
    describe=describe,
    tools=TOOLS,
    data_folders=("resources/views",),
    loosening=(r"<exclude(?:-pattern)?\b|\bignoreErrors:|\bexcludePaths:|<severity>0",),
)
