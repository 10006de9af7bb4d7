from checks.ecosystems.tool import Harmless

BATS = Harmless(
    switches="""
        -p -r -t -T -x --abort --no-parallelize-across-files --no-parallelize-within-files --no-tempdir-cleanup --pretty
        --recursive --show-output-of-passing-tests --tap --timing --trace --verbose-run
    """,
    values="""
        -F -j -o --code-quote-style --formatter --gather-test-outputs-in --jobs --line-reference-format --output
        --parallel-binary-name --print-output-on-failure --report-formatter
    """,
)

# Bazel has hundreds. Any new one that picks tests is likely to start with `--test_`.
BAZEL = Harmless(
    switches="""
        -k -s -t --[!t]* --test_keep_going --test_runner_fail_fast --test_verbose_timeout_warnings --tls_* --tool*
        --track_* --trim_* --tvos_*
    """,
    values="""
        --action_env --copt --cxxopt --disk_cache --flaky_test_attempts --local_test_jobs --remote_cache --runs_per_test
        --target_environment --test_result_expiration --test_sharding_strategy --test_strategy --test_summary
        --test_timeout --test_tmpdir
    """,
)

# With those of `flutter test`.
DART = Harmless(
    switches="""
        -v --branch-coverage --chain-stack-traces --color --coverage --cross-origin-isolation --dds --debug
        --disable-service-auth-codes --disable-service-origin-check --enable-* --experimental-faster-testing --fail-fast
        --fatal-warnings --ignore-timeouts --ipv6 --js-trace --machine --merge-coverage --no-retry --pause-after-load
        --pub --run-skipped --start-paused --test-assets --track-widget-creation --uninstall --update-goldens
        --use-data-isolate-strategy --verbose --verbose-trace --wasm
    """,
    values="""
        -c -d -j -p -r -x --compiler --concurrency --coverage-package --coverage-path --dart-define
        --dart-define-from-file --dart2js-args --dds-port --device-id --device-user --exclude-tag --exclude-tags
        --file-reporter --flavor --frontend-server-starter-path --platform --pub-serve --reporter --suite-load-timeout
        --test-randomize-ordering-seed --timeout
    """,
)

DBT = Harmless(
    switches="""
        -d -f -q -x --cache-selected-only --debug --defer --empty --fail-fast --favor-state --full-refresh
        --log-cache-events --partial-parse --populate-cache --print --quiet --send-anonymous-usage-stats --show
        --show-all-deprecations --static-parser --store-failures --upload-to-artifacts-ingest-api --use-colors
        --use-colors-file --use-experimental-parser --version-check --warn-error --write-json
    """,
    values="""
        -r --defer-state --deprecated-favor-state --event-time-end --event-time-start --indirect-selection --log-format
        --log-format-file --log-level --log-level-file --log-path --printer-width --record-timing-info --target-path
        --warn-error-options
    """,
)

# `--stale` runs every test whose code changed since it last passed.
MIX = Harmless(
    switches="""
        -b --all-warnings --breakpoints --color --cover --force --no-archives-check --no-deps-check
        --no-elixir-version-check --no-start --preload-modules --raise --stale --trace --warnings-as-errors
    """,
    values="""
        --exclude --exit-status --export-coverage --formatter --include --max-cases --max-failures --max-requires
        --profile-require --repeat-until-failure --seed --slowest --slowest-modules --timeout
    """,
)

SWIFT = Harmless(
    switches="""
        -q -v --auto-index-store --color-diagnostics --debugger --disable-automatic-resolution
        --disable-build-manifest-caching --disable-code-coverage --disable-dead-strip --disable-default-traits
        --disable-dependency-cache --disable-experimental-prebuilts --disable-experimental-strip-products
        --disable-index-store --disable-keychain --disable-local-rpath --disable-netrc --disable-prefetching
        --disable-sandbox --disable-scm-to-registry-transformation --disable-signature-validation
        --disable-testable-imports --enable-* --experimental-enable-codesize-profile
        --explicit-target-dependency-import-check --force-resolved-versions --netrc
        --only-use-versions-from-resolved-file --parallel --quiet --replace-scm-with-registry --sanitize
        --sbom-warning-only --skip-update --use-registry-identity-for-scm --verbose --very-verbose --vv
    """,
    values="""
        -c -debug-info-format -j -Xcc -Xcxx -Xlinker -Xswiftc --arch --attachments-path --build-path --build-system
        --cache-path --config-path --configuration --default-registry-url --experimental-codesize-profile-output-dir
        --jobs --manifest-cache --maximum-repetitions --netrc-file --num-workers --pkg-config-path --repeat-until
        --resolver-fingerprint-checking --resolver-signing-entity-checking --sbom-filter --sbom-output-dir --sbom-spec
        --scratch-path --sdk --security-path --swift-sdk --swift-sdks-path --toolchain --toolset --traits --triple
        --xunit-output
    """,
)

# With those of OpenTofu.
TERRAFORM = Harmless(
    switches="-compact-warnings -consolidate-* -json -no-color -test-directory=tests -verbose",
    values="-cloud-run -parallelism",
)

XCODEBUILD = Harmless(
    switches="""
        -allowProvisioningDeviceRegistration -allowProvisioningUpdates -alltargets -disableAutomaticPackageResolution
        -disablePackageRepositoryCache -hideShellScriptEnvironment -json -onlyUsePackageVersionsFromResolvedFile
        -parallelizeTargets -quiet -retry-tests-on-failure -run-tests-until-failure -showBuildTimingSummary
        -skipMacroValidation -skipPackagePluginValidation -skipPackageSignatureValidation -skipPackageUpdates -verbose
    """,
    values="""
        -arch -archivePath -authenticationKeyID -authenticationKeyIssuerID -authenticationKeyPath
        -clonedSourcePackagesDirPath -collect-test-diagnostics -configuration -default-test-execution-time-allowance
        -defaultPackageRegistryURL -derivedDataPath -destination -destination-timeout -enableAddressSanitizer
        -enableCodeCoverage -enablePerformanceTestsDiagnostics -enableThreadSanitizer -enableUndefinedBehaviorSanitizer
        -jobs -maximum-concurrent-test-device-destinations -maximum-concurrent-test-simulator-destinations
        -maximum-parallel-testing-workers -maximum-test-execution-time-allowance -packageCachePath
        -packageDependencySCMToRegistryTransformation -packageFingerprintPolicy -packageSigningEntityPolicy
        -parallel-testing-enabled -parallel-testing-worker-count -project -resultBundlePath -resultBundleVersion
        -resultStreamPath -scheme -scmProvider -sdk -target -test-iterations -test-repetition-relaunch-enabled
        -test-timeouts-enabled -testLanguage -testProductsPath -testRegion -toolchain -workspace -xcconfig
    """,
)
