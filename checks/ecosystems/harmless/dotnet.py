from checks.ecosystems.tool import Harmless

# With those of MSBuild, of Microsoft.Testing.Platform and of xUnit.
DOTNET_TEST = Harmless(
    switches="""
        -bl -clp -m -maxcpucount -nodeReuse -nologo -nr -tl -warnaserror --blame* --coverage --coverlet* --crash-report*
        --crashdump --debug --diagnostic* --disable-build-servers --dotnet-test-* --enable-dynamic-extensions --force
        --hangdump --interactive --internal-* --no-ansi --no-banner --no-build --no-dependencies --no-launch-profile*
        --no-logo --no-progress --no-restore --nologo --publish-azdo-test-results --report-* --tl --warnaserror
    """,
    values="""
        -a -c -d -e -f -l -o -p -property -r -s -v -verbosity --arch --artifacts-path --blame-crash-dump-type
        --blame-hang-dump-type --blame-hang-timeout --capture-video-args --capture-video-chapters
        --capture-video-granularity --capture-video-max-duration --capture-video-source --collect --config-file
        --configuration --coverage-output --coverage-output-format --coverage-settings --crashdump-filename
        --crashdump-type --diag --diagnostic-output-directory --diagnostic-verbosity --environment
        --exit-on-process-exit --framework --hangdump-filename --hangdump-timeout --hangdump-type
        --hangdump-type-if-supported --ignore-exit-code --logger --max-parallel-test-modules --max-threads
        --maximum-failed-tests --minimum-expected-tests --os --output --parallel --property --publish-azdo-run-name
        --report-junit-filename --report-trx-filename --report-xunit-trx-filename --results-directory
        --retry-failed-tests --retry-failed-tests-delay --retry-failed-tests-max-percentage
        --retry-failed-tests-max-tests --root-directory --runtime --settings --show-live-output --show-slowest-tests
        --show-stderr --show-stdout --stop-on-fail --test-adapter-path --timeout --verbosity --zero-tests-policy
    """,
    optional="--ansi --capture-video --crash-sequence --progress --show-flaky-tests",
    lists="--filter-not-trait",
)
