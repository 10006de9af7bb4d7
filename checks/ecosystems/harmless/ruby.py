from checks.ecosystems.tool import Harmless

RSPEC = Harmless(
    switches="""
        -b -c -p -w -X --backtrace --color --colour --drb --fail-fast --force-color --force-colour --profile --warnings
    """,
    values="""
        -f -I -O -r --deprecation-out --drb-port --error-exit-code --failure-exit-code --format --options --order
        --require --seed
    """,
)

# With those of Rails and of ruby itself.
MINITEST = Harmless(
    switches="""
        -b -c -d -f -p -q -t -v -w -W* --backtrace --color --defer-output --fail-fast --plugins --pride --profile
        --quiet --show-skips --trace --verbose --warnings
    """,
    values="-I -r -s -S --environment --seed --skip",
)

RAKE = Harmless(
    switches="""
        -B -g -G -m -N -q -X --build-all --multitask --no-deprecation-warnings --no-search --no-system --nosearch
        --nosystem --quiet --rules --silent --system --trace --verbose
    """,
    values="-R --libdir --rakelib --rakelibdir --require --suppress-backtrace",
    optional="-j --job-stats --jobs",
)
