"""Masks secrets by the shapes that they usually have: in a command, a test's id or a tool's message."""

import re
from typing import Any

MASK = "***"
MAX_CHARACTERS = 10_000  # a secret that begins in what is kept or shown may end well after it

_NAME = r"(?i:secret|token|passw(?:or)?d|passphrase|pwd|pass\b|credentials?|[_-]key|apikey|auth\b|cookie|dsn)"
# It may be cut off inside its quotes. The bracket that closes a test's id is no part of it.
_VALUE = r"""(?:"(?:[^"\\]|\\.)*+"?|'[^']*+'?|(?!\](?:[\s,]|$))[^\s"'&;|]+?(?=\]?(?:[\s"'&;|]|$)|\],\s))"""
_WORDS = r"""(?:"[^"]{0,5000}"|'[^']{0,5000}'|[^"'|;&\n]){1,500}+"""  # the rest of one command
_SAME_COMMAND = r"(?:\\\n|[^|;&\n]){0,300}?"

_SCHEME = "(?:bearer|basic|token)"
_HEADER = rf"""(?i)(\b(?:authorization|cookie):(?: *{_SCHEME})? +)[^"'\n]{{1,2000}}?(?=["'\n]| -|$)"""
_BEARER = r"(?i)(\bbearer +)(?=[\w.~+/=-]*\d|\S{16})[\w.~+/=-]+"  # not "a bearer token"
_NO_VALUE = r"(?:str|string|int|number|bool|boolean|None|null|undefined|true|false)\b"
_SETTING = rf"""({_NAME}\w{{0,20}}\\?["']? ?[=:] ?(?![:=]|{_NO_VALUE})\\?|--[\w-]{{0,40}}{_NAME} +(?![-<])){_VALUE}"""
_PRINTED_VARIABLE = (
    r"(?m)^((?:export |declare -x )?(?=[A-Z\d_]{0,60}(?:SECRET|TOKEN|PASSW|_KEY|CREDENTIAL))\w{1,80}=).+"
)
_PLAIN_TEXT = r"""[^\s"'\\`$(){};&|<>]+"""
_SET = rf"(\bset +(?:-\S+ +)?\S{{0,100}}?{_NAME}\S{{0,20}} +(?![-<])){_VALUE}"
_HOST_AND_PORT = r"(?:localhost|[\w-]+\.[\w.-]+):\d+/"
# A password may hold `/` and `@`, so it runs to the last `@`.
_URL = rf"""(://(?!{_HOST_AND_PORT})[^/\s:@\[]{{0,100}}:|://(?=[\w-]{{20,}}@))(?:(?!://)[^\s"']){{1,500}}(?=@)"""
_CUT_URL = r"(://[^/\s:@\[]{0,100}:)(?![\d${])[^\s@]{1,500}\Z"
_TOKEN = (
    r"()(?<![A-Za-z\d_])(?:(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|AIza|dckr_pat_)"
    r"[\w-]{16,}|(?:npm_|hf_)[A-Za-z\d]{16,}|pypi-Ag[\w-]{16,}|A[KS]IA[A-Z\d]{16}|eyJ[\w-]{8,1000}+\.[\w.-]+)"
)

_STORES = r"(?:secrets? +(?:\w+ +)?(?:set|put|create|add)|env +add|put-parameter|put-secret-value)\b"
_STORED_FLAG = r"(?:-b ?|--(?:body|value|secret-string)[ =]+)"
_READS_STDIN = (
    rf"(?:--[\w-]{{0,20}}-stdin\b|--with-(?:token|api-key)|\b{_STORES}|\bsudo +-\w*S|\bchpasswd|--passphrase-fd)"
)
_PIPED = rf"(\b(?:echo|printf) +(?:-[ne]+ +)?){_WORDS}(?=\|(?:[^|;&\n]{{0,100}}\|)?{_SAME_COMMAND}{_READS_STDIN})"
_HERE_STRING = rf"({_READS_STDIN}{_SAME_COMMAND}<<< *){_VALUE}"
_HERE_DOCUMENT = rf"""({_READS_STDIN}{_SAME_COMMAND}<<-? *["']?(\w++).*+\n)(?s:.*?)(?=\n[ \t]*+\2\b|\Z)"""
_TAKES_P = r"\b(?:mysql\w*|mariadb|sshpass|(?:docker|podman|az|oc|registry|buildah|skopeo) login)"

# Each pattern's first group stays.
SURE_SHAPES = (
    _URL,
    _BEARER,
    _TOKEN,
    r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?=-----END|\Z)",
    r"(hooks\.slack\.com/services/)[\w/]+",
)
# These fit some source code as well.
LIKELY_SHAPES = (
    _CUT_URL,
    _HEADER,
    _SETTING,
    _SET,
    rf"((?:\s-u|--user)[ =]*[\"']?[^\s:]{{1,100}}:){_VALUE}",
    rf"({_TAKES_P}{_SAME_COMMAND}\s-p ?){_VALUE}",
    rf"(redis-cli\b{_SAME_COMMAND} -a ){_VALUE}",
    rf"(\b{_STORES}{_SAME_COMMAND}\s{_STORED_FLAG}){_VALUE}",
    rf"""(\bsecrets set +(?:-\S+ +)?["']?[\w:.-]+["']?[ =](?!-)){_WORDS}""",
    rf"""(--from-literal[ =]["']?[\w.-]+=){_VALUE}""",
    _PIPED,
    _HERE_STRING,
    _HERE_DOCUMENT,
)

_EXPANSION = r"\$\([^)]*+\)?|\$\{[^}]*+\}?"
# One word of a shell, as in `a"b c"$(d e)`. It may be cut off anywhere.
_SHELL_WORD = rf"""(?:\\.|"(?:[^"\\]|\\.)*+"?|\$'(?:[^'\\]|\\.)*+'?|'[^']*+'?|{_EXPANSION}|[^\s`&;|)])++"""
_VARIABLE = r"[A-Za-z_]\w*+\+?="
# No secrets for certain, and no business of a stranger's either.
PRIVATE_SHAPES = (
    r"""(://)(?:(?!://)[^/\s"'])+(?=@)""",  # https://me:word@host
    rf"""((?<![^\s=])"{_VARIABLE})(?:[^"\\]|\\.)*+""",  # docker run -e "NAME=a b"
    rf"((?<![^\s=])'{_VARIABLE})[^']*+",
    rf"(?i)(\$env:\w++ += *){_SHELL_WORD}",  # $env:NAME = 'a'
    rf"""((?:(?<![^\s=;&|(`?:])|(?<=\s-e)){_VARIABLE})(?:`[^`]*+`|{_SHELL_WORD})""",  # NAME=a, and a URL's ?name=a
)


def masked(text: str) -> str:
    """A text of more than `MAX_CHARACTERS` is cut there."""
    return _without(SURE_SHAPES + LIKELY_SHAPES, text[:MAX_CHARACTERS])


def masked_output(text: str) -> str:
    """For a tool's output or a traceback, whose quoted source has to stay readable."""
    return _without(SURE_SHAPES, text)


def masked_in_place(command: str) -> str:
    """For a command that is yet to be read: what the shell goes by stays, so that it parses as before."""
    for pattern in SURE_SHAPES + LIKELY_SHAPES:
        command = re.sub(pattern, _mask_words, command)
    return command


def masked_for_storage(output: str) -> str:
    """For an output that is yet to be read. The other shapes also fit a runner's `PASS: name`."""
    return _without((*SURE_SHAPES, _PRINTED_VARIABLE, _HEADER), output)


def for_sharing(text: str) -> str:
    """Masks every variable's value and every URL's credentials too, for text that is made to be published."""
    return masked(_without(PRIVATE_SHAPES, text[:MAX_CHARACTERS]))


def json_for_sharing(value: Any) -> Any:
    """Applies `for_sharing` to every text in a JSON value."""
    if isinstance(value, str):
        return for_sharing(value)
    if isinstance(value, dict):
        return {key: json_for_sharing(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_for_sharing(item) for item in value]
    return value


def _mask_words(secret: re.Match[str]) -> str:
    return secret[1] + re.sub(_PLAIN_TEXT, MASK, secret[0].removeprefix(secret[1]))


def _without(shapes: tuple[str, ...], text: str) -> str:
    for pattern in shapes:
        text = re.sub(pattern, rf"\1{MASK}", text)
    return text
