"""What a comment holds to silence a tool."""

from checks.model import BUILD, LINT, TYPECHECK

# By the steps of those tools. `tsc` is a project's build or its typecheck.
SUPPRESSIONS: dict[tuple[str, ...], str] = {
    (LINT,): r"noqa|NOQA|pylint:|ruff:|flake8:|nosec|isort:"
    r"|eslint-disable|eslint-enable|/\* eslint |/\* global |oxlint-|biome-ignore|deno-lint-ignore|svelte-ignore"
    r"|nolint|lint:ignore|lint:file-ignore|revive:|NOLINT|cppcheck-suppress|CHECKSTYLE|NOPMD|ktlint-disable|spotless:"
    r"|rubocop:|standard:disable|phpcs:|swiftlint:|tflint-ignore|credo:|#!?\[(?:allow|expect)\(|#pragma warning",
    (TYPECHECK,): r"# ?type:|mypy:|pyright:|# ty:|pyrefly:|# typed:",
    (TYPECHECK, BUILD): r"@ts-(?:ignore|expect-error|nocheck|check)",
    (TYPECHECK, LINT): r"@phpstan-ignore|@psalm-suppress",
}
