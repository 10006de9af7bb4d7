"""For each language: its lexer, and which of its comments and line breaks mean something."""

import functools
import posixpath
from typing import NamedTuple

from checks.model import BUILD, LINT, TYPECHECK


class Language(NamedTuple):
    name: str
    suffixes: str
    lexer: str  # a module of `pygments.lexers` and a class in it
    line_comments: tuple[str, ...] = ("//",)
    block_comments: tuple[tuple[str, str], ...] = (("/*", "*/"),)
    directives: str = ""  # matches a comment that a compiler or a test runner obeys
    code_in_comments: str = ""  # matches, in the whole text, what is run though it stands in a comment
    docstrings_after: tuple[str, ...] = ()  # attributes after which a string is documentation
    long_quotes: tuple[str, ...] = ()  # all that open a string of many lines; empty where that is no short list
    breaks_end_statements: bool = False
    either_quote: bool = False  # 'text' and "text" are the same string
    is_skimmed: bool = False  # its strings and comments are Python's or like C's; see `skimming`


PYTHON = Language(
    "python",
    ".py .pyi",
    "python.PythonLexer",
    is_skimmed=True,
    line_comments=("#",),
    block_comments=(('"""', '"""'), ("'''", "'''")),
    directives=r"^#!|^#.*coding[:=]|^# *(?:cython|distutils):",
)
JAVASCRIPT = Language(
    "javascript",
    ".ts .mts .cts",
    "javascript.TypeScriptLexer",
    is_skimmed=True,
    directives=r"^#!|^/// *<(?:reference|amd)|@(?:jsx|flow\b|(?:jest|vitest)-environment|vite-ignore)"
    r"|[@#]__[A-Z_]+__|webpack[A-Z]\w+:|@(?:deno-types|ts-types)",
    long_quotes=("`",),
    breaks_end_statements=True,
    either_quote=True,
)
LANGUAGES = (
    PYTHON,
    JAVASCRIPT,
    JAVASCRIPT._replace(suffixes=".js .mjs .cjs .jsx .tsx", lexer="jsx.TsxLexer"),
    JAVASCRIPT._replace(
        suffixes=".vue .svelte",
        lexer="html.HtmlLexer",
        block_comments=(("/*", "*/"), ("<!--", "-->")),
        long_quotes=(),
        is_skimmed=False,
    ),
    Language(
        "go",
        ".go",
        "go.GoLexer",
        is_skimmed=True,
        directives=r"^//(?:go:|line |export )|^// *\+build",
        code_in_comments=r'(?m)^[ \t]*// *(?:Unordered o|O)utput:.*(?:\n[ \t]*//.*)*|\A(?s:.*)\nimport "C"',
        long_quotes=("`",),
        breaks_end_statements=True,
    ),
    Language(
        "rust",
        ".rs",
        "rust.RustLexer",
        is_skimmed=True,
        line_comments=("//", "allow(", "expect("),
        code_in_comments=r"//[/!] *```(?!text|ignore).*\n(?:[ \t]*//[/!](?! *```).*\n)++[ \t]*//[/!] *```",
    ),
    Language("java", ".java", "jvm.JavaLexer", is_skimmed=True),
    Language("kotlin", ".kt .kts", "jvm.KotlinLexer", is_skimmed=True, breaks_end_statements=True),
    Language("csharp", ".cs", "dotnet.CSharpLexer", is_skimmed=True, line_comments=("//", "#pragma")),
    Language(
        "ruby",
        ".rb .rake .gemspec",
        "ruby.RubyLexer",
        line_comments=("#",),
        block_comments=(("=begin", "=end"),),
        directives=r"^#!|^#.*(?:coding|frozen_string_literal|shareable_constant_value|warn_indent):",
        breaks_end_statements=True,
    ),
    Language(
        "php",
        ".php",
        "php.PhpLexer",
        line_comments=("//", "#"),
        directives=r"^#[!\[]|@(?:test|dataProvider|depends|group|requires|before|after)\b|@[A-Z][\w\\]*[(\\]",
    ),
    Language("cpp", ".c .h .cc .cpp .cu .cxx .hh .hpp .hxx", "c_cpp.CppLexer", is_skimmed=True),
    Language(
        "swift",
        ".swift",
        "objective.SwiftLexer",
        is_skimmed=True,
        directives=r"^#!|swift-tools-version",
        breaks_end_statements=True,
    ),
    Language(
        "elixir",
        ".ex .exs",
        "erlang.ElixirLexer",
        line_comments=("#", "doc "),
        block_comments=(('"""', '"""'),),
        directives=r"^#!",
        code_in_comments=r'iex>.*(?:\n[ \t]*[^\s"].*)*',
        docstrings_after=("@doc ", "@moduledoc ", "@typedoc "),
    ),
    Language("terraform", ".tf", "configs.TerraformLexer", line_comments=("#", "//"), breaks_end_statements=True),
    Language("dart", ".dart", "javascript.DartLexer", is_skimmed=True, directives=r"^// *@dart *=", either_quote=True),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}

# What a comment holds to silence a tool, and that tool's steps. `tsc` is a project's build or its typecheck.
SUPPRESSIONS = {
    (LINT,): (
        *("noqa", "NOQA", "pylint:", "ruff:", "flake8:", "nosec", "isort:"),
        *("eslint-disable", "eslint-enable", "/* eslint ", "/* global ", "oxlint-", "biome-ignore"),
        *("deno-lint-ignore", "svelte-ignore", "nolint", "lint:ignore", "lint:file-ignore", "revive:"),
        *("NOLINT", "cppcheck-suppress", "CHECKSTYLE", "NOPMD", "ktlint-disable", "spotless:"),
        *(
            "rubocop:",
            "standard:disable",
            "phpcs:",
            "swiftlint:",
            "tflint-ignore",
            "credo:",
            "// ignore:",
            "ignore_for_file:",
        ),
        *("#[allow(", "#![allow(", "#[expect(", "#pragma warning"),
    ),
    (TYPECHECK,): ("# type:", "#type:", "mypy:", "pyright:", "# ty:", "pyrefly:", "# typed:"),
    (TYPECHECK, BUILD): ("@ts-ignore", "@ts-expect-error", "@ts-nocheck", "@ts-check"),
    (TYPECHECK, LINT): ("@phpstan-ignore", "@psalm-suppress"),
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1])


@functools.lru_cache(maxsize=256)
def steps_suppressed(comment: str) -> frozenset[str]:
    return frozenset(
        step for steps, marks in SUPPRESSIONS.items() if any(m in comment for m in marks) for step in steps
    )
