from checks.ecosystems.tool import Harmless

# With those of Pest, ParaTest and `artisan test`. `--tia` replays the results of tests whose code has not changed.
PHPUNIT = Harmless(
    switches="""
        -c=*phpunit.dist.xml -c=*phpunit.xml* -p -q -v -vv -vvv --all --ansi --bail --baselined --branch-coverage
        --cache-result --cache-test-index --ci --color --colors --compact --configuration=*phpunit.dist.xml
        --configuration=*phpunit.xml* --coverage --coverage-text --debug --derive-* --disable-coverage-* --disallow-*
        --display-* --do-not-* --dont-report-useless-tests --drop-databases --enforce-time-limit
        --exclude-source-from-xml-coverage --extensions --fail-on-* --fresh --functional --globals-backup
        --ignore-baseline --ignore-dependencies --include-git-information --interaction --locally --logging --memory
        --no-test-tokens --only-covered --only-summary-for-coverage-text --output --parallel --path-coverage
        --process-isolation --profile --progress --quiet --random-order --record-* --recreate-databases --refetch
        --require-coverage-contribution --resolve-dependencies --results --retry --reverse-list --reverse-order --short
        --show-uncovered-for-coverage-text --static-backup --stderr --stop-on-* --strict-* --teamcity --testdox
        --testdox-summary --tia --update-shards --update-snapshots --verbose --warn-when-* --with-telemetry --without-*
    """,
    values="""
        -d -m --bootstrap --cache-directory --columns --coverage-cache --coverage-clover --coverage-cobertura
        --coverage-crap4j --coverage-filter --coverage-html --coverage-jsonl --coverage-openclover --coverage-php
        --coverage-xml --default-time-limit --diff-context --env --exactly --exclude-group --extension
        --generate-baseline --include-path --log-events-text --log-events-verbose-text --log-otr --log-teamcity
        --max-batch-size --min --order-by --passthru-php --printer --processes --random-order-seed --random-seed
        --repeat --runner --testdox-html --testdox-text --timeout --tmp-dir --use-baseline
    """,
)
