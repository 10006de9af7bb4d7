from checks.ecosystems.tool import Harmless

JEST = Harmless(
    switches="""
        -b -c=*jest.config.??s -c=*jest.config.?s -e -i -u --all --automock --bail --cache --ci --clearMocks
        --collectCoverage --color --colors --config=*jest.config.??s --config=*jest.config.?s --config=*jest.config.json
        --config=*package.json --coverage --debug --detectLeaks --detectOpenHandles --errorOnDeprecated --expand
        --forceExit --injectGlobals --json --logHeapUsage --noStackTrace --notify --notifyMode --passWithNoTests
        --randomize --resetMocks --resetModules --restoreMocks --runInBand --runTestsByPath --showSeed --silent
        --skipFilter --testLocationInResults --updateSnapshot --useStderr --verbose --waitForUnhandledRejections
        --watchman --workerThreads
    """,
    values="""
        -w --cacheDirectory --collectCoverageFrom --coverageDirectory --coverageProvider --coverageThreshold --env
        --globals --globalSetup --globalTeardown --haste --maxConcurrency --maxWorkers --moduleNameMapper
        --openHandlesTimeout --outputFile --preset --prettierPath --resolver --runner --seed --testEnvironment
        --testEnvironmentOptions --testFailureExitCode --testResultsProcessor --testRunner --testSequencer --testTimeout
        --transform --workerGracefulExitTimeout --workerIdleMemoryLimit
    """,
    lists="""
        --coveragePathIgnorePatterns --coverageReporters --moduleDirectories --moduleFileExtensions --modulePaths
        --reporters --setupFiles --setupFilesAfterEnv --snapshotSerializers --transformIgnorePatterns
        --unmockedModulePathPatterns --watchPathIgnorePatterns
    """,
)

# `--sinceLastRun` runs every test whose code changed since it last passed.
VITEST = Harmless(
    switches="""
        -c=*vite.config.?s -c=*vitest.config.??s -c=*vitest.config.?s -u --allowOnly --api.* --browser --browser.*
        --cache --cache.* --clearScreen --color --config=*vite.config.??s --config=*vite.config.?s
        --config=*vitest.config.??s --config=*vitest.config.?s --coverage --coverage.*
        --dangerouslyIgnoreUnhandledErrors --detectAsyncLeaks --diff.* --disableConsoleIntercept --dom
        --expandSnapshotDiff --expect --expect.* --experimental.* --fileParallelism --fsModuleCache --globals
        --hideSkippedTests --includeTaskLocation --injectCjsGlobals --isolate --logHeapUsage --open --outputFile.*
        --passWithNoTests --poolOptions.* --printConsoleTrace --run --sequence.* --sharedViteServer --silent
        --sinceLastRun --singleThread --strictTags --threads --typecheck --typecheck.allowJs --typecheck.build
        --typecheck.enabled --typecheck.ignoreSourceErrors --update
    """,
    values="""
        --attachmentsDir --bail --browser.connectTimeout --browser.detailsPanelPosition --browser.locators
        --browser.name --browser.trace --configLoader --coverage.changed --coverage.customProviderModule
        --coverage.exclude --coverage.htmlDir --coverage.ignoreClassMethods --coverage.include
        --coverage.processingConcurrency --coverage.provider --coverage.reporter --coverage.reportsDirectory
        --coverage.thresholds.autoUpdate --coverage.thresholds.branches --coverage.thresholds.functions
        --coverage.thresholds.lines --coverage.thresholds.statements --coverage.watermarks.branches
        --coverage.watermarks.functions --coverage.watermarks.lines --coverage.watermarks.statements --diff
        --diff.aAnnotation --diff.aIndicator --diff.bAnnotation --diff.bIndicator --diff.commonIndicator
        --diff.contextLines --diff.emptyFirstOrLastLinePlaceholder --diff.maxDepth --diff.truncateAnnotation
        --diff.truncateThreshold --environment --execArgv --expect.poll.interval --expect.poll.timeout --experimental
        --experimental.importDurations.limit --experimental.importDurations.print
        --experimental.importDurations.thresholds.danger --experimental.importDurations.thresholds.warn
        --experimental.vcsProvider --fsModuleCachePath --hookTimeout --maxConcurrency --maxWorkers --minWorkers --mode
        --pool --poolOptions --repeats --reporter --reporters --retry --retry.condition --retry.count --retry.delay
        --sequence --sequence.hooks --sequence.seed --sequence.setupFiles --slowTestThreshold --teardownTimeout
        --testTimeout --typecheck.checker --typecheck.spawnTimeout --typecheck.tsconfig --vmMemoryLimit
    """,
    optional="--api --api.host --api.port --browser.api --browser.api.host --browser.api.port --inspect --inspectBrk",
)

MOCHA = Harmless(
    switches="""
        -A -b -c -C -S --allow-uncaught --async-only --bail --check-leaks --color --colors --config=*.mocharc.?js
        --config=*.mocharc.js --config=*.mocharc.json --config=*.mocharc.y*ml --delay --diff --enable-source-maps --exit
        --experimental-* --expose-gc --fail-hook-affected-tests --fail-zero --forbid-only --forbid-pending --full-trace
        --inline-diffs --inspect* --no-colors --parallel --posix-exit-codes --recursive --sort --trace-*
    """,
    values="""
        -j -n -O -r -R -s -t -u --extension --file --global --globals --import --jobs --loader --node-option --package
        --reporter --reporter-option --reporter-options --require --retries --slow --timeout --timeouts --ui
        --watch-files --watch-ignore
    """,
    optional="-p",
)

# Only node's own `--test-…` options can leave a test out.
NODE = Harmless(
    switches="""
        -[!-] --[!t]* --t[!e]* --test --test-coverage-* --test-force-exit --test-randomize --test-update-snapshots
    """,
    values="""
        -C -r --conditions --disable-warning --env-file --env-file-if-exists --experimental-loader
        --experimental-test-isolation --import --loader --require --test-concurrency --test-coverage-branches
        --test-coverage-exclude --test-coverage-functions --test-coverage-include --test-coverage-lines
        --test-global-setup --test-isolation --test-random-seed --test-reporter --test-timeout --tsconfig
    """,
)

BUN = Harmless(
    switches="""
        -u --bail --bun --concurrent --coverage --dots --inspect* --isolate --no-compile-function-source --no-env-file
        --no-isolate --no-orphans --only-failures --parallel --pass-with-no-tests --randomize --react-compiler --silent
        --smol --todo --update-snapshots --update-timings --verbose
    """,
    values="""
        -r --conditions --coverage-dir --coverage-reporter --define --env-file --environment --globals --loader
        --max-concurrency --parallel-delay --preload --reporter --reporter-junit-suites --rerun-each --retry --seed
        --timeout --timings --tsconfig-override
    """,
)

DENO = Harmless(
    switches="""
        -A -E -I -N -P -q -r -R -S -W --allow-* --cached-only --check --clean --coverage --coverage-raw-data-only
        --deny-* --doc --enable-testing-features-do-not-use --env-file --eszip-internal-do-not-use --fail-fast --frozen
        --hide-stacktraces --ignore-* --inspect --inspect-brk --inspect-publish-uid --inspect-wait --no-check
        --no-clear-screen --no-config --no-lock --no-npm --no-prompt --no-remote --node-modules-dir
        --node-modules-linker --parallel --permission-set --permit-no-files --quiet --reload --sanitize-ops
        --sanitize-resources --shuffle --trace-leaks --trace-ops --unsafely-ignore-certificate-errors --unstable*
        --v8-flags --vendor --watch-exclude
    """,
    values="""
        -c -L --cert --conditions --config --ext --import-map --location --log-level --minimum-dependency-age --preload
        --reporter --require --seed
    """,
    optional="--lock",
)

PLAYWRIGHT = Harmless(
    switches="""
        -u -x --fail-on-flaky-tests --forbid-only --fully-parallel --headed --ignore-snapshots --no-deps
        --pass-with-no-tests --quiet --update-snapshots
    """,
    values="""
        -c -j --add-reporter --browser --config --global-timeout --last-failed-file --max-failures --output
        --repeat-each --reporter --retries --run-agents --timeout --trace --tsconfig --update-source-method --workers
    """,
    optional="--shuffle",
)

CYPRESS = Harmless(
    switches="-q --e2e --exit --headed --headless --pass-with-no-tests --posix-exit-codes --quiet --runner-ui",
    values="""
        -b -c -e -k -o -p -r -t -x --auto-cancel-after-failures --browser --ci-build-id --config --env --expose --group
        --key --port --reporter --reporter-options --tag
    """,
    optional="--record",
)

WDIO = Harmless(
    switches="--coverage --cpuProf --headless --heapProf",
    values="""
        -f -k -l -p -u -w --bail --baseUrl --framework --hostname --key --logLevel --mochaOpts.timeout --path --port
        --repeat --tsConfigPath --user --waitforTimeout
    """,
    optional="-s --updateSnapshots",
    lists="-r --reporters",
)

# It hands all others to jest.
DETOX = Harmless(
    switches="""
        -H -r -u --cleanup --force-adb-install --headless --inspect-brk --jest-report-specs --keepLockFile --reuse
        --use-custom-logger
    """,
    values="""
        -a -c -l -n -R --app-launch-args --artifacts-location --capture-view-hierarchy --configuration
        --device-boot-args --device-launch-args --device-name --gpu --loglevel --record-logs --record-performance
        --record-videos --retries --take-screenshots
    """,
    optional="-d --debug-synchronization",
)

AVA = Harmless(
    switches="""
        -s -t -u -v --color --config=*ava.config.??s --config=*ava.config.?s --fail-fast --serial --tap
        --update-snapshots --verbose --worker-threads
    """,
    values="-c -T --concurrency --node-arguments --timeout",
)

# `--changed` runs every test whose code changed since its last run.
TAP = Harmless(
    switches="""
        -b -B -c -C -F -I -n -S --allow-empty-coverage --allow-incomplete-coverage --bail --browser --changed
        --check-coverage --color --comments --coverage --debug --diag --disable-coverage --fail-only --fail-skip
        --fail-todo --filter-quietly --no-invert --omit-version --omit-whitespace --passes --save-fixture
        --show-full-coverage --shuffle --snapshot --snapshot-clean-cwd --type-strip-only --typecheck
    """,
    values="""
        -d -f -j -o -r -R -t --after --before --branches --coverage-exclude --coverage-map --coverage-report --functions
        --jobs --lines --node-arg --output-dir --output-file --plugin --reporter --reporter-arg --reporter-file --serial
        --statements --test-arg --test-env --timeout --tsconfig
    """,
)

JASMINE = Harmless(
    switches="""
        --color --config=*jasmine.?js --config=*jasmine.js --config=*jasmine.json --fail-fast --helper
        --list-not-applicable --parallel --random --reporter --require --seed --verbose
    """,
)

UVU = Harmless(
    switches="-b -c --bail --color",
    values="-r --require",
)
