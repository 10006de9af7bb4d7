"""For each type of project: where its own tooling leaves a coverage report."""

from typing import NamedTuple


class Reporting(NamedTuple):
    reports: str  # globs, from the project's root or the step's folder
    # Where a file of the project names `package`, the test tool writes a report if given `arguments`.
    tool: str = ""
    package: str = ""
    arguments: str = ""  # `{}` stands for a folder to write it to


_LCOV = "lcov.info coverage/lcov.info coverage/lcov/*.lcov"
_COBERTURA = "cobertura.xml coverage.xml coverage.cobertura.xml coverage/cobertura.xml coverage/coverage.xml"

FOLLOWED = ("python", "go", "nodejs")  # whose tests we measure ourselves
REPORTING = {
    "rust": Reporting(
        f"{_LCOV} {_COBERTURA} target/lcov.info target/*/lcov.info target/*/cobertura.xml",
    ),
    "java": Reporting(
        "target/site/jacoco*/jacoco.xml build/reports/jacoco/*/*.xml build/reports/kover/report.xml"
        " target/site/cobertura/coverage.xml",
    ),
    "dotnet": Reporting(
        "**/TestResults/**/*.cobertura.xml **/coverage.cobertura.xml **/coverage.info",
        tool="dotnet test",
        package="coverlet.collector",
        arguments="--collect 'XPlat Code Coverage' --results-directory {}",
    ),
    "ruby": Reporting(f"{_LCOV} {_COBERTURA}"),
    "php": Reporting(
        f"{_LCOV} {_COBERTURA} build/cobertura.xml build/*/cobertura.xml",
    ),
}
