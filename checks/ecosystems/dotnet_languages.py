"""`dotnet` prints its summaries in the user's language. Their shape is the same in all fourteen."""

import re

# Bestanden!   : Fehler:     0, erfolgreich:     2, übersprungen:     0, gesamt:     2, Dauer: 5 ms - A.dll (net8.0)
_VSTEST = re.compile(
    r"""^[^\d\n!]++!
    [^\d\n]++(?P<failed>\d++) [^\d\n]++(?P<passed>\d++) [^\d\n]++\d++ [^\d\n]++\d++
    .*\ -\ \S+\.(?:dll|exe)\b.*""",
    re.MULTILINE | re.VERBOSE,
)
# Microsoft.Testing.Platform's heading, perhaps a count of crashes, and the total, failed, passed and skipped tests.
_PLATFORM = re.compile(
    r"""^[^\s:][^:\n]*+:\ (?P<verdict>[^\d\n]{1,200})(?:\ -\ .*)?\n
    (?:(?:\ .*\.(?:dll|exe)\b.*)?\n){0,200}+
    (?:\ \ [^\d\n:]++:\ (?P<errors>\d++)\n\n?)?
    \ \ [^\d\n:]++:\ (?P<total>\d++)\n
    \ \ [^\d\n:]++:\ (?P<failed>\d++)\n
    \ \ [^\d\n:]++:\ (?P<passed>\d++)\n
    \ \ [^\d\n:]++:\ \d++\n
    \ \ [^\d\n:]++:\ \d.*s$""",
    re.MULTILINE | re.VERBOSE,
)
# MSBuild counts its warnings and its errors, and then gives the time.
_MSBUILD = re.compile(r"(?m)^ {4}\d++ [^\d\n]++\n {4}(\d++) [^\d\n]++(?=\n\n[^\d\n]++\d\d:\d\d:\d\d[.,]\d\d$)")
# VSTest prints this after a summary of success, where a test ended the process.
_ABORTED = (
    "Testovací běh se přerušil|Testlauf abgebrochen|Serie de pruebas anulada|Série de tests abandonnée"
    "|Esecuzione dei test interrotta|テスト実行が中止されました|테스트 실행이 중단되었습니다"
    "|Przebieg testu został przerwany|Execução de Teste Anulada|Тестовый запуск прерван"
    "|Test Çalıştırması Durduruldu|测试运行已中止|測試回合已中止"
)


def in_english(text: str) -> str:
    text = _PLATFORM.sub(_platform_summary, _VSTEST.sub(_vstest_summary, text))
    text = _MSBUILD.sub(r"    \1 Error(s)", text)
    return re.sub(f"(?m)^(?:{_ABORTED})", "Test Run Aborted", text)


def _vstest_summary(summary: re.Match[str]) -> str:
    verdict = "Failed" if int(summary["failed"]) else "Passed" if int(summary["passed"]) else "Skipped"
    return f"{verdict}! - Failed: {summary['failed']}, Passed: {summary['passed']}"


def _platform_summary(summary: re.Match[str]) -> str:
    """Only "Passed!" and "Failed!" end in an exclamation mark. An aborted run has another heading."""
    if summary[0].startswith("Test run summary"):
        return summary[0]
    if int(summary["failed"]) or summary["errors"]:
        return f"Test run summary: Failed!\n  total: {summary['total']}\n  failed: {summary['failed']}"
    if not int(summary["passed"]):
        return "Test run summary: Zero tests ran"
    return "Test run summary: Passed!" if summary["verdict"].endswith(("!", "！")) else "Test run summary: Aborted."
