"""Maven and Gradle, for Java, Kotlin and the other JVM languages."""

import posixpath
import re
import shlex

from checks.ecosystems import name_filters
from checks.ecosystems.base import Candidate, Description, Ecosystem, affecting, find_above, find_in, mentioning
from checks.ecosystems.tool import Check, Checks, Marks, Operands, Progress, Reader, Tool, located
from checks.model import BUILD, LINT, STEPS, TEST, Selection
from checks.options import Options
from checks.paths import folders_up, relative, resolve
from checks.shell.words import Environment, arguments_in
from checks.tree import Tree

GRADLE_FILES = ("build.gradle.kts", "build.gradle")
# Each goal or task, and the steps that it runs. The first is the step that it is.
MAVEN_GOALS = {
    "test|package|verify|install|surefire:test": (TEST, BUILD),
    "compile|test-compile": (BUILD,),
    "(?:checkstyle|spotless|ktlint|detekt|pmd|spotbugs):check": (LINT,),
}
_GRADLE_TESTS = r"(?:test|test\w*UnitTest|jvmTest|allTests)"
GRADLE_TASKS = {
    "build|check": (TEST, BUILD, LINT),
    _GRADLE_TESTS: (TEST, BUILD),
    r"assemble\w*|compile\w+|classes|testClasses|jar|bootJar": (BUILD,),
    r"checkstyle\w+|spotless\w*Check|ktlint\w*Check|detekt\w*|lint\w*|pmd\w+": (LINT,),
}
# What names a linter in the build file, and its goal or task.
MAVEN_LINTERS = {
    "maven-checkstyle-plugin": "checkstyle:check",
    "spotless-maven-plugin": "spotless:check",
    "ktlint-maven-plugin": "ktlint:check",
    "detekt-maven-plugin": "detekt:check",
}
GRADLE_LINTERS = {
    "checkstyle": "checkstyleMain",
    "spotless": "spotlessCheck",
    "ktlint": "ktlintCheck",
    "detekt": "detekt",
}


def _steps_of(word: str, table: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    return next((steps for pattern, steps in table.items() if re.fullmatch(pattern, word)), ())


def _as_step(check: Check, steps: tuple[str, ...], selection: Selection, classes: list[str]) -> Check:
    check = check._replace(step=steps[0], proves=steps[1:], selection=selection)
    if steps[0] != TEST:
        return check._replace(
            selection=selection.without(*selection.narrowed_by),
            reader=_ANY_GOAL[check.tool],
            reports=(),
        )
    # `Class#method` and `Class.method` pick one test; a class starts with a capital.
    methods = [match[1] for name in classes if (match := re.search(r"(?<![\w*])[*A-Z][\w*]*+[#.]([a-z].*)", name))]
    files = [re.sub(r"(?<=\w)#.*|(?<=Test)\.[a-z].*", "", name).replace(".", "/") for name in classes]
    narrowed = selection._replace(matching=tuple(files), names=tuple(methods)).narrowed(*methods)
    return check._replace(selection=narrowed)


def _maven(check: Check, options: Options, tree: Tree) -> Checks:
    definitions = (definition.partition("=") for definition in options.values("-D"))
    settings = {name: value for name, _, value in definitions}
    folder = resolve(check.folder, options.last("-f --file", ".")).removesuffix("/pom.xml")
    listed = options.items("-pl --projects")
    modules = [resolve(folder, name.lstrip(":")) for name in listed if name[0] not in "!-"]
    left_out = tuple(resolve(folder, name.lstrip("!-:")) for name in listed if name[0] in "!-")
    names_folders = modules and all(map(tree.exists, modules))
    selection = check.selection._replace(
        paths=tuple(modules) if names_folders else (folder,),
        excluded=left_out,
        crosses_projects=not options.has("-N --non-recursive"),
    )
    skips = any(
        settings.get(name, "false") != "false" for name in ("skipTests", "maven.test.skip", "maven.test.skip.exec")
    )
    found = dict.fromkeys(_steps_of(word, MAVEN_GOALS) for word in options.words)
    kept = [tuple(step for step in steps if not (skips and step == TEST)) for steps in found if steps]
    check = check._replace(trusts_status=check.trusts_status and "maven.test.failure.ignore" not in settings)
    classes = [name for name in settings.get("test", "").split(",") if name]
    return tuple(_as_step(check, steps, selection, classes) for steps in kept)


def _implied_by_maven(folder: str, environment: Environment, tree: Tree) -> list[str]:
    """Of the JVM's options, only properties reach the build."""
    texts = [tree.text(find_above(folder, (".mvn",), tree) + f"/{name}.config") for name in ("jvm", "maven")]
    for_jvm, for_maven = (re.sub(r"(?m)^#.*", "", text).split() for text in texts)
    for_jvm += arguments_in(environment, dict.fromkeys(("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "MAVEN_OPTS"), ""))
    return [*(word for word in for_jvm if word.startswith("-D")), *for_maven]


def _gradle(check: Check, options: Options, tree: Tree) -> Checks:
    excluded = options.values("-x --exclude-task")
    skipped = {step for task in excluded for step in _steps_of(task, GRADLE_TASKS)[:1]}
    left_out = tuple(_module_of(task, check.folder) for task in excluded if re.search(rf".:{_GRADLE_TESTS}$", task))
    checks = []
    for word in options.words:
        folder = _module_of(word, check.folder)
        if steps := tuple(step for step in _steps_of(word.rpartition(":")[2], GRADLE_TASKS) if step not in skipped):
            selection = check.selection._replace(
                paths=(folder if tree.exists(folder) else check.folder,),
                excluded=left_out if steps[0] == TEST else (),
            )
            checks.append(_as_step(check, steps, selection, options.values("--tests")))
    return tuple(checks)


def _module_of(task: str, folder: str) -> str:
    return resolve(folder, task.rpartition(":")[0].strip(":").replace(":", "/") or ".")


def describe(root: str, tree: Tree) -> Description:
    if tree.exists(f"{root}/pom.xml"):
        return _describe_maven(root, tree)
    return _describe_gradle(root, tree) if find_in(root, GRADLE_FILES, tree) else Description()


def _describe_maven(root: str, tree: Tree) -> Description:
    poms = [f"{folder}/pom.xml" for folder in folders_up(root, tree.root)]
    top = posixpath.dirname(mentioning("<modules>", reversed(poms), tree) or poms[0])
    maven = "./mvnw" if tree.exists(f"{top}/mvnw") else "mvn"
    module = f" -pl {shlex.quote(relative(root, top))} -am" if top != root else ""
    goals = [(TEST, "test", ""), (BUILD, "compile", poms[0])]
    for plugin, goal in MAVEN_LINTERS.items():
        if source := mentioning(plugin, poms, tree):
            goals.append((LINT, goal, source))
    candidates = (Candidate(step, "maven", f"{maven}{module} {goal}", source, top) for step, goal, source in goals)
    return Description(tuple(candidates), "maven", "maven")


def _describe_gradle(root: str, tree: Tree) -> Description:
    above = folders_up(root, tree.root)
    top = next((folder for folder in above if find_in(folder, ("settings.gradle*", "gradlew"), tree)), root)
    gradle = "./gradlew" if tree.exists(f"{top}/gradlew") else "gradle"
    module = f":{relative(root, top).replace('/', ':')}:" if top != root else ""
    files = [find_in(folder, GRADLE_FILES, tree) for folder in (root, top)]
    build = "assembleDebug" if "android {" in tree.text(files[0]) else "assemble"
    tasks = [(TEST, "test", ""), (BUILD, build, files[0])]
    for plugin, task in GRADLE_LINTERS.items():
        if source := mentioning(plugin, files, tree):
            tasks.append((LINT, task, source))
    candidates = (
        Candidate(step, "gradle", shlex.join([gradle, module + task]), source, top) for step, task, source in tasks
    )
    return Description(tuple(candidates), "gradle", "gradle")


def _has_maven_modules(text: str, check: Check, tree: Tree) -> bool:
    return "Reactor Summary" in text or "<modules>" in tree.text(f"{check.folder}/pom.xml")


def _has_gradle_modules(text: str, check: Check, tree: Tree) -> bool:
    """A task that is named with its module runs there alone."""
    paths = check.selection.paths
    return any(
        re.search(r"(?m)^[ \t]*include\b", tree.text(find_in(path, ("settings.gradle*",), tree))) for path in paths
    )


_GRADLE_TEST = r"(?:> Task )?(?::[\w.-]+)*:(?:test|\w+Test(?<![cC]ompileTest)|test\w*UnitTest)"
_SOURCE = r"(?P<path>(?:[A-Z]:)?[^\s:]+\.(?:java|kt))"
_COUNTS = r"Tests run: \d+, Failures: (?P<count>\d+), Errors: (?P<count_errors>\d+), Skipped: \d+$"
_ANY_GOAL = {
    "maven": Reader(
        passed=(r"\[INFO\] (?P<summary>BUILD SUCCESS)",),
        failed=(r"\[INFO\] (?P<summary>BUILD FAILURE)", r"\[ERROR\] Failed to execute goal"),
        failures=(rf"\[ERROR\] {_SOURCE}:\[?[\d,:]+\]? (?P<name>.*)",),
        marks=Marks(("[ERROR] Failed to execute goal",), blank_lines=1),
    ),
    "gradle": Reader(
        passed=(r"BUILD SUCCESSFUL",),
        failed=(r"BUILD FAILED|FAILURE: Build (?:failed|completed with)",),
        failures=(rf"(?:e: (?:file://)?|:\w+(?=/)|\[ant:\w+\] \[ERROR\] )?{_SOURCE}:[\d:]+ (?!warning)(?P<name>.*)",),
        marks=Marks(("BUILD FAILED in 1s",), on_stderr=True),
    ),
}
MAVEN = _ANY_GOAL["maven"]._replace(
    passed=(
        r"(?:\[\w+\] )?(?P<summary>Tests run: (?P<all>[1-9]\d*)), Failures: 0, Errors: 0, Skipped: (?!(?P=all)$)\d+$",
    ),
    failed=(*_ANY_GOAL["maven"].failed, rf"(?:\[ERROR\] )?(?!.*Failures: 0, Errors: 0){_COUNTS}"),
    empty=(
        r"\[INFO\] (?:No tests to run|Tests are skipped)|(?:\[INFO\] )?Tests run: 0,",
        r"(?:\[\w+\] )?Tests run: (\d+), Failures: 0, Errors: 0, Skipped: \1$",
        r".*--- .*surefire.*\n\[INFO\] -{9}",
    ),
    failures=(r"(?:\[ERROR\] )?(?P<name>[\w.$]+(?:\([\w.$]+\))?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!",),
    marks=Marks(("[ERROR] Failed to execute goal",), clean_end=r"\[INFO\] (?:BUILD SUCCESS|-{9}).*"),
    stopped=(r"\[INFO\] .* SKIPPED$",),
    progress=Progress(built=r"\[INFO\] BUILD SUCCESS", has_more=_has_maven_modules),
    closes=False,
)
GRADLE = _ANY_GOAL["gradle"]._replace(
    failed=(*_ANY_GOAL["gradle"].failed, r"\d+ tests? completed, (?P<count>\d+) failed"),
    empty=(rf"{_GRADLE_TEST} (?:SKIPPED|NO-SOURCE)$",),
    broken=(r"> No tests found for given includes",),
    progress=Progress(
        ran=rf"{_GRADLE_TEST}(?: UP-TO-DATE| FROM-CACHE| FAILED)?$",
        built=r"BUILD SUCCESSFUL",
        halts_with="--fail-fast",
        goes_on_with="--continue",
        has_more=_has_gradle_modules,
    ),
    failures=(r"(?P<name>[\w.$]+ > .+) FAILED$",),
)
_TOOL = Tool("", step=TEST, operands=Operands.GOALS, stands_in=True)
TOOLS = (
    _TOOL._replace(
        name="maven",
        spellings="mvn, mvnw, mvnd",
        reader=MAVEN,
        values="-f --file -pl --projects -D -P --activate-profiles -T --threads -s --settings -l --log-file",
        skips="-rf --resume-from",
        partial="-D=groups=* -D=includeJUnit5Engines=* -D=surefire.includes* -D=surefire.excludes*"
        " -D=excludeJUnit5Engines=* -D=surefire.suiteXmlFiles=* -D=cucumber.filter.* -D=cucumber.features=*"
        " -D=maven.main.skip -D=maven.main.skip=true -D=junit.platform.execution.dryRun.enabled=true",
        no_check="-v -emp -ep --encrypt-master-password --encrypt-password",
        harmless="-N --non-recursive -am -amd --also-make* -B --batch-mode -e --errors -X -o -U -V --show-version"
        " -ntp --no-transfer-progress -fae --fail-at-end -ff",
        tightens="-P --activate-profiles",
        variables={"MAVEN_ARGS": ""},
        implied_arguments=_implied_by_maven,
        respell=lambda arg: re.sub("^--define=?", "-D", arg),
        exit_zero="-fn --fail-never",
        reports=("target/surefire-reports/TEST-*.xml", "*/target/surefire-reports/TEST-*.xml"),
        refine=_maven,
    ),
    _TOOL._replace(
        name="gradle",
        spellings="gradle, gradlew",
        reader=GRADLE,
        values="-x --exclude-task --tests -D -P --console --warning-mode --max-workers",
        harmless="-d -i -s -S -w --info --warn --daemon --continue --scan --rerun* --*-cache --refresh-dependencies",
        chdir="-p --project-dir",
        partial="-a --no-rebuild",
        no_check="-m --dry-run --test-dry-run -v --status --stop --task-graph --foreground",
        watch="-t --continuous",
        reports=("build/test-results/*/TEST-*.xml", "*/build/test-results/*/TEST-*.xml"),
        refine=_gradle,
    ),
    Tool(
        "checkstyle",
        step=LINT,
        reader=Reader(
            passed=(r"Audit done\.",),
            failed=(r"Checkstyle ends with (?P<count>\d+) errors",),
            failures=(rf"\[ERROR\] {_SOURCE}:[\d:]+ (?P<name>.*)",),
            marks=Marks(("[ERROR] A.java:1:1: Unused import. [UnusedImports]",), clean_end=r"Audit done\."),
            closes=False,
        ),
        values="-c -p -f",
        stands_in=True,
    ),
    Tool(
        "ktlint",
        "ktlint, detekt, detekt-cli",
        LINT,
        Reader(failures=(rf"{located('kts?')} (?P<name>.*)",), marks=Marks(("A.kt:1:1: Unused import",))),
        values="--reporter -c --config",
        selects="-i --input",
        fix="-F --format --auto-correct",
        stands_in=True,
    ),
)

ECOSYSTEM = Ecosystem(
    type="java",
    manifests=("pom.xml", *GRADLE_FILES),
    suffixes=(".java", ".kt", ".groovy", ".scala"),
    test_files=(r"(^|/)src/\w*[tT]est/.*(/Test\w*|Tests?|TestCase|Spec|IT)\.\w+$",),
    configuration={
        **affecting(STEPS, "pom.xml *.gradle *.gradle.kts gradle.properties libs.versions.toml .mvn/*.config"),
        **affecting((LINT,), "checkstyle*.xml detekt*.yml"),
    },
    describe=describe,
    tools=TOOLS,
    compiled=True,
    name_filter=name_filters.by_method,
    loosening=(
        r"<(?:skip|skipTests|maven\.test\.skip|testFailureIgnore|checkstyle\.skip)>true|<exclude>.*Test",
        r"-D(?:skipTests|maven\.test\.(?:skip|failure\.ignore))(?!=false)|-D(?:test|groups)=|^(?:-fn|--fail-never)\b",
        r"<failOn(?:Violation|Error)>false|ignoreFailures[ =]*true|\benabled[ =]*false",
        r"\bexclude(?:TestsMatching|Tags)\b|\bexclude[ (]+['\"].{0,200}Test",
    ),
)
