import posixpath
import re
import shlex

from checks.ecosystems import name_filters
from checks.ecosystems.base import Candidate, Description, Ecosystem, affecting, find_above, find_in
from checks.ecosystems.dotnet_languages import in_english
from checks.ecosystems.tool import Check, Checks, Marks, Operands, Progress, Reader, Tool, servers
from checks.model import BUILD, LINT, STEPS, TEST
from checks.options import Options
from checks.paths import resolve
from checks.tree import Tree

SOLUTIONS = ("*.sln", "*.slnx")
PROJECTS = ("*.csproj", "*.fsproj", "*.vbproj")
_A_CLASS = r"(?:\w+[~=])?\*?\.?(?:\w+\.)*(\w+Tests?)\*?"
_LEAVES_OUT_CATEGORIES = r"(?:[ (]*\w*Category *![=~][^&]*&?)+"
_FILTERING_SETTING = r"(?i)NUnit\.Where=|.*TestCaseFilter="


def _respell(arg: str) -> str:
    """MSBuild takes `/p:A=1` and `-p:A=1` for `-p A=1`."""
    return re.sub(r"^[/-](-?[A-Za-z-]+):", r"-\1=", arg)


def _projects(check: Check, options: Options, tree: Tree) -> Checks:
    """A project is built with all that it refers to, and a filter may name a whole class."""
    named = [*(word for word in options.words if "=" not in word), *options.values("--project --solution")]
    paths = [resolve(check.folder, word.replace("\\", "/")) for word in named] or [check.folder]
    folders = [posixpath.dirname(path) if re.search(r"\.(?:\w\wproj|slnx?)$", path) else path for path in paths]
    for folder in folders:
        references = re.findall(r'ProjectReference Include="([^"]+)"', tree.text(find_in(folder, PROJECTS, tree)))
        found = (posixpath.dirname(resolve(folder, reference.replace("\\", "/"))) for reference in references)
        folders += [path for path in found if path not in folders]
    selection = check.selection._replace(paths=tuple(folders))
    selection = selection.skipping(*(word for word in options.words if re.match(_FILTERING_SETTING, word)))
    filters = options.only("--filter --filter-class")
    terms = [term for _, expression in filters.flags for term in expression.split("|")]
    classes = [match[1] for term in terms if (match := re.fullmatch(_A_CLASS, term.strip()))]
    if terms and len(classes) == len(terms):
        selection = selection._replace(matching=tuple(classes)).without(*filters.as_typed())
    elif terms and all(re.fullmatch(_LEAVES_OUT_CATEGORIES, term) for term in terms):
        selection = selection._replace(names=()).without(*filters.as_typed()).doubted(*filters.as_typed())
    return (check._replace(selection=selection, proves=() if options.has("--no-build") else check.proves),)


def describe(root: str, tree: Tree) -> Description | None:
    """Tests lie in projects of their own, so a solution is one project here."""
    solution = find_above(root, SOLUTIONS, tree)
    if solution and posixpath.dirname(solution) != root:
        return None
    manifest = solution or find_in(root, PROJECTS, tree)
    buildable = [name for name in tree.names(root) if name.endswith(("proj", ".sln", ".slnx"))]
    target = f" {shlex.quote(posixpath.basename(manifest))}" if len(buildable) > 1 else ""
    candidates = (
        Candidate(TEST, "dotnet test", f"dotnet test{target}"),
        Candidate(BUILD, "dotnet build", f"dotnet build{target}", manifest),
    )
    return Description(candidates, "nuget", "dotnet")


_ERROR = r" *(?P<path>[^\s(][^(\n]*)\(\d+,\d+\): error (?P<name>\w+: .*?)(?: \[.*\])?$"
_MISUSED = r"MSBUILD : error MSB"


def _has_more_test_projects(text: str, check: Check, tree: Tree) -> bool:
    """Each project has a summary of its own, unless Microsoft.Testing.Platform closes with one for all."""
    if re.search(r"(?m)^(?:Test run summary: [\w !]+$|Test summary: )", in_english(text)):
        return False
    solutions = (tree.text(find_in(path, SOLUTIONS, tree)) for path in check.selection.paths)
    return any(len(re.findall(r"(?i)test[^\"\\/\n]{0,200}\.\w\wproj", solution)) > 1 for solution in solutions)


# VSTest's lines come first, then the terminal logger's, then Microsoft.Testing.Platform's.
DOTNET_TEST = Reader(
    passed=(
        r"Passed! +- Failed: +0, (?P<summary>Passed: +[1-9]\d*)",
        r"Test Run Successful\.\nTotal tests: \d+\n +(?P<summary>Passed: [1-9]\d*)",
        r"Test summary: total: \d+, failed: 0, (?P<summary>succeeded: [1-9]\d*)",
        r"(?P<summary>Test run summary: Passed!)",
    ),
    failed=(
        r"Failed! +- Failed: +(?P<count>\d+)",
        r"Test Run (?:Failed|Aborted)",
        r"Test summary: .*failed: (?P<count>[1-9]\d*)",
        r"(?P<summary>Test run summary: (?:Failed|Aborted).?)(?:.*\n(?:(?: .*)?\n){1,20}? +failed: (?P<count>\d+))?",
        r"Test run completed with non-success exit code: (?!8 )",  # as when a test project crashed
        r" +(?P<summary>error: (?P<count>[1-9]\d*))\n+ +total: (?!0)",
        _ERROR,
    ),
    empty=(
        r"No test (?:is available|matches)|Skipped! +- Failed: +0, Passed: +0|Test run summary: Zero tests ran",
        r" *Determining projects to restore",
    ),
    broken=(_MISUSED, r"Test run completed with non-success exit code: 8 "),  # its status for no tests
    failures=(
        r" +Failed (?P<name>.+?) \[[^\]\n]*s\]$",
        r"failed (?P<name>.+?)(?: \(\d[\w ]*s\)$|(?=\n  from \S))",
    ),
    marks=Marks(
        ("Failed!  - Failed:     1, Passed:     0",),
        clean_end=r"Passed!.*",
        earlier=("A.cs(1,1): error CS1002: ; expected",),
        come_last=False,
    ),
    progress=Progress(
        always_speaks=True,
        ran=r"Passed!|Test Run Successful|Test summary: total: [1-9]|Test run summary: Passed| *Tests succeeded: ",
        has_more=_has_more_test_projects,
    ),
    decode=in_english,
    closes=False,
)
_BUILD = Tool(
    "dotnet build",
    "dotnet build, dotnet publish, dotnet msbuild, msbuild",
    BUILD,
    Reader(
        passed=(r"Build succeeded", r" +0 Error\(s\)"),
        failed=(r"Build (?:FAILED|failed)", r" +(?P<count>[1-9]\d*) Error\(s\)"),
        broken=(_MISUSED,),
        failures=(_ERROR,),
        decode=in_english,
    ),
    operands=Operands.OTHER,
    values="-c --configuration -o --output -v -verbosity -l --logger --collect -p -property"
    " --results-directory --project --solution",
    redefines="-f --framework -r --runtime -s --settings --severity --include --exclude",
    harmless="--no-restore --no-build --nologo -nologo --no-logo --no-incremental --tl -tl -clp -bl -m --blame*"
    " --report-*",
    strict="-warnaserror --warnaserror",
    stands_in=True,
    respell=_respell,
    refine=_projects,
)
TOOLS = (
    _BUILD._replace(
        name="dotnet test",
        spellings="",
        step=TEST,
        reader=DOTNET_TEST,
        proves=(BUILD,),
        names="--filter --filter-method --filter-class",
        skips="--filter-namespace --filter-trait --filter-query --filter-uid --treenode-filter --test-modules"
        " --filter-not-class --filter-not-method --filter-not-namespace",
        partial="-p=VSTestTestCaseFilter=*",
        exit_zero="--ignore-exit-code=*2*",
        lists="--filter-class --filter-method",
        variables={"VSTestTestCaseFilter": "--filter", "TESTINGPLATFORM_EXITCODE_IGNORE": "--ignore-exit-code"},
        passes_on=True,
        no_check="-t --list-tests --info --server --client-* --baseline-trx --trx-to-compare --input --output-trx",
    ),
    _BUILD,
    _BUILD._replace(
        name="dotnet format",
        spellings="dotnet format, dotnet format whitespace, dotnet format style, dotnet format analyzers",
        step=LINT,
        reader=Reader(failures=(_ERROR,), marks=Marks(("A.cs(1,1): error WHITESPACE: Fix it.",), on_stderr=True)),
        needs="--verify-no-changes",
        formats=True,
    ),
    servers("dotnet watch"),
)

ECOSYSTEM = Ecosystem(
    type="dotnet",
    manifests=(*SOLUTIONS, *PROJECTS),
    suffixes=(".cs", ".fs", ".vb", ".razor"),
    test_files=(r"(Tests?|Specs?|Facts|Test\d)\.(cs|fs|vb)$",),
    configuration=affecting(STEPS, "*.csproj *.fsproj *.vbproj *.sln *.slnx Directory.*.props global.json"),
    describe=describe,
    tools=TOOLS,
    compiled=True,
    name_filter=name_filters.by_property,
    loosening=(r"<(?:IsTestProject|TreatWarningsAsErrors)>false|<NoWarn>|<Compile Remove=.*Test",),
)
