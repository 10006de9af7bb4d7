from checks.ecosystems.tool import Harmless

# With those of the test programs, which follow `--`, and of `cargo llvm-cov`.
CARGO_TEST = Harmless(
    switches="""
        -q -r -v --all --all-features --all-targets --branch --cobertura --codecov --coverage-target-only --doctests
        --ensure-time --exact --fail-fast --force-run-in-process --frozen --future-incompat-report --html
        --ignore-rust-version --include-build-script --include-ffi --include-ignored --json --keep-going --lcov --locked
        --mcdc --no-capture --no-cfg-coverage --no-cfg-coverage-nightly --no-clean --no-default-features --no-fail-fast
        --no-report --no-rustc-wrapper --nocapture --offline --open --quiet --release --remap-path-prefix --report-time
        --show-instantiations --show-missing-lines --show-output --shuffle --skip-functions --summary-only --tests
        --text --timings --verbose --workspace
    """,
    values="""
        -F -j -Z --color --config --dep-coverage --exclude-from-report --fail-uncovered-functions --fail-uncovered-lines
        --fail-uncovered-regions --fail-under-functions --fail-under-lines --fail-under-regions --failure-mode
        --features --format --ignore-filename-regex --jobs --logfile --message-format --output-dir --output-path
        --profile --shuffle-seed --target --target-dir --test-threads
    """,
)

NEXTEST = Harmless(
    switches="""
        -r -v --all --all-features --all-targets --cargo-quiet --cargo-verbose --exact --extract-overwrite --fail-fast
        --ff --frozen --future-incompat-report --hide-progress-bar --ignore-default-filter --ignore-rust-version
        --include-ignored --locked --nff --no-capture --no-default-features --no-fail-fast --no-input-handler
        --no-output-indent --no-pager --nocapture --offline --override-version-check --persist-extract-tempdir --release
        --tests --timings --verbose --workspace
    """,
    values="""
        -F -j -P -Z --archive-format --binaries-metadata --build-dir-remap --build-jobs --cargo-message-format
        --cargo-metadata --cargo-profile --color --config --config-file --debugger --extract-to --failure-output
        --features --final-status-level --flaky-result --max-fail --max-progress-running --message-format
        --message-format-version --no-tests --profile --retries --run-ignored --show-progress --status-level
        --stress-count --stress-duration --success-output --target --target-dir --target-dir-remap --test-threads
        --tool-config-file --tracer --user-config-file --workspace-remap
    """,
)
