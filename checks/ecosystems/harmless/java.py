from checks.ecosystems.tool import Harmless

MAVEN = Harmless(
    switches="""
        -am -amd -B -c -C -cpu -e -fae -ff -itr -llr -npr -npu -nsu -nt -ntp -o -q -U -up -V -X --also-make
        --also-make-dependents --batch-mode --check-plugin-updates --debug --errors --fail-at-end --fail-fast
        --ignore-transitive-repositories --lax-checksums --legacy-local-repository --no-plugin-registry
        --no-plugin-updates --no-snapshot-updates --no-transfer-progress --non-interactive --offline --quiet
        --raw-streams --show-version --strict-checksums --update-plugins --update-snapshots
    """,
    values="""
        -b -D -gs -gt -l -P -s -t -T --activate-profiles --builder --global-settings --global-toolchains --log-file
        --settings --threads --toolchains
    """,
    optional="--color",
)

GRADLE = Harmless(
    switches="""
        -d -i -q -s -S -U -V -w --build-cache --configuration-cache --configure-on-demand --continue --daemon --debug
        --debug-jvm --export-keys --fail-fast --full-stacktrace --info --offline --parallel --problems-report --profile
        --property-upgrade-report --quiet --refresh-dependencies --refresh-keys --rerun --rerun-tasks --scan
        --show-version --stacktrace --warn --watch-fs --write-locks
    """,
    values="""
        -D -F -g -I -M -P --configuration-cache-problems --console --dependency-verification --gradle-user-home
        --include-build --init-script --max-workers --priority --project-cache-dir --project-prop --system-prop
        --update-locks --warning-mode --write-verification-metadata
    """,
)
