@echo off
rem launch.sh for Windows without Git Bash. Its variables reach the steps that `verify` runs, hence their prefix.
setlocal
rem A repository may hold a python.exe of its own.
set NoDefaultCurrentDirectoryInExePath=1
set "VERIFIER_DATA=%CLAUDE_PLUGIN_DATA%"
if not defined VERIFIER_DATA set "VERIFIER_DATA=%USERPROFILE%\.local\share\completion-verifier"

set VERIFIER_PYTHON=
for %%P in (py python python3) do call :try %%P
for /d %%D in ("%APPDATA%\uv\python\cpython-3.*") do call :try "%%D\python.exe"
if not defined VERIFIER_PYTHON goto missing

call %VERIFIER_PYTHON% -I -S -X utf8 "%~dp0entry.py" "%VERIFIER_DATA%" %*
if "%~1"=="verify" exit /b %ERRORLEVEL%
exit /b 0

:try
if defined VERIFIER_PYTHON exit /b
rem tomllib came with Python 3.11. The store's stub fails too.
call %1 -I -S -c "import sqlite3, tomllib" <nul >nul 2>nul
if "%ERRORLEVEL%"=="0" set VERIFIER_PYTHON=%1
exit /b

:missing
set "VERIFIER_CAUSE=Python 3.11 or newer was not found, so nothing is verified. Install it from python.org, or: uv python install"
if "%~1"=="verify" (
    echo verify: %VERIFIER_CAUSE% 1>&2
    exit /b 2
)
set VERIFIER_FIELD="systemMessage"
if "%~2"=="copilot" set VERIFIER_FIELD="type": "progress", "message"
for %%E in (SessionStart Stop) do if "%~1"=="%%E" echo {%VERIFIER_FIELD%: "Verifier error: %VERIFIER_CAUSE%"}
exit /b 0
