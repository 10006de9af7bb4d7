"""What a command's options and variables select."""

import json

import pytest

from checks.commands.scan import scan
from checks.paths import relative
from checks.tree import Tree
from tests.helpers import write_files

FILES = {
    "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {"py": "pytest"}}),
    "packages/a/package.json": json.dumps({"name": "@shop/a", "scripts": {"test": "vitest run"}}),
    "packages/b/package.json": json.dumps({"name": "@shop/b"}),
    "packages/b/vitest.config.ts": "export default { test: { name: 'b' } }",
    "vitest.config.ts": "export default { test: { projects: ['packages/*',"
    " { test: { include: ['unit/**/*.test.{ts,js}'], name: 'unit' } }, { test: { name: 'dom' } }] } }",
    "Cargo.toml": "[package]\nname = 'shop'\n",
    "Makefile": "test:\n\tpytest\n",
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    write_files(root, FILES)
    return Tree(str(root))


def selection(command, tree):
    return scan(command, tree.root, tree).checks[0].selection


@pytest.mark.parametrize(
    "command",
    [
        "pytest -xvs -n auto --dist loadscope --cov shop --cov-report term-missing --timeout=60 -p no:cacheprovider",
        "pytest --cov -q --reuse-db --ds shop.settings --tb short -W error -o addopts= -c pyproject.toml -rfE",
        "pytest --ff --benchmark-disable --no-header",
        "PYTEST_ADDOPTS='-x -q' CI=1 pytest",
        "PYTEST_ADDOPTS='-k x'; pytest",
        "export PYTEST_ADDOPTS='-k x'; unset PYTEST_ADDOPTS; pytest",
        "export PYTEST_ADDOPTS='-k x'; env -u PYTEST_ADDOPTS pytest",
        "(export PYTEST_ADDOPTS='-k x'); pytest",
        "PYTEST_ADDOPTS='-k x' true; pytest",
        'PYTEST_ADDOPTS="$PYTEST_ADDOPTS -x" pytest',
        "hatch test --cover --all -py 3.12",
        "python manage.py test --parallel --keepdb -v 2 --settings shop.ci",
        "jest --ci --run-in-band --no-coverage --watchAll=false --reporters default summary --config ./jest.config.ts",
        "vitest run --coverage.reporter text --no-file-parallelism --reporter=dot --pool forks --bail 1 --silent",
        "mocha --exit -R dot -t 5000 --no-diff",
        "NODE_OPTIONS=--max-old-space-size=4096 node --experimental-strip-types --no-warnings --trace-exit --test",
        "bun test --bail --coverage --timeout 9000",
        "deno test -A --allow-net=localhost --unstable-kv --parallel",
        "GOFLAGS='-mod=mod -count=1' go test -race -tags integration -timeout 5m -test.v -coverprofile c.out ./...",
        "gotestsum --format dots -- -race ./...",
        "cargo test --all-features --locked -- --nocapture --test-threads 1 --include-ignored",
        "cargo nextest run --no-fail-fast -P ci --status-level fail",
        "mvn -B -ntp -fae -T 1C -Pci -Dspring.profiles.active=test -DexcludedGroups=slow test",
        "./gradlew test --no-daemon --console plain --rerun-tasks -Pci=true",
        "dotnet test -c Release --no-restore -v:q /p:CollectCoverage=true --nologo -- --report-trx",
        "dotnet test --filter 'Category!=Slow&Category!=Live' -- RunConfiguration.MaxCpuCount=1",
        "pest --parallel --compact --stop-on-failure --colors=never --no-coverage -c phpunit.xml.dist",
        "rspec --fail-fast -f d --no-color --tag ~slow",
        "bundle exec rake test TESTOPTS=-v",
        "ctest -VV -j --output-on-failure -LE slow",
        "mix test --trace --exclude slow",
        "flutter test --no-pub -r expanded",
        "swift test --parallel -Xswiftc -warnings-as-errors",
        "xcodebuild test -scheme Shop -destination 'platform=iOS Simulator' -quiet",
        "bazel test //... -k --nocache_test_results --test_timeout 60 --test_tag_filters=-slow,-live --config ci",
        "dbt build -x --no-use-colors --log-level warn --target ci",
        "tofu test -no-color -parallelism=2 -test-directory=tests",
        "MAVEN_OPTS='-Xmx2g -XX:+UseG1GC -Djava.awt.headless=true' mvn test",
        "cypress run --e2e --headless -b chrome --config video=false --record --env host=x",
        "wdio run wdio.conf.js --logLevel warn -s --mochaOpts.timeout 9000",
        "detox test -c ios.sim --headless --maxWorkers 2",
        "ava -c 2 --timeout 2m --config ava.config.mjs",
        "tap run -R terse --disable-coverage -j 2",
        "jasmine --parallel=2 --no-color --config=spec/support/jasmine.mjs",
        "cargo llvm-cov --mcdc --fail-uncovered-lines 9 --failure-mode all",
        "dotnet test --no-banner --show-stdout Failed --retry-failed-tests-delay 1s",
        "rails test -e test -f",
        "rake -j 2 --multitask test",
        "vitest --reporter dot run",
        "xcodebuild -scheme Shop -destination 'platform=iOS Simulator' test",
        "swift test --build-system native --disable-keychain",
    ],
)
def test_options_that_pick_no_test_leave_a_run_wide(command, tree):
    assert selection(command, tree).is_whole(tree.root)


@pytest.mark.parametrize(
    "command",
    [
        "pytest --cov -k x",
        "pytest --splits 2 --group 1",
        "pytest -o python_files=test_a.py",
        "pytest --picked",
        "PYTEST_ADDOPTS='-k x' pytest",
        "PYTEST_ADDOPTS=tests/a.py pytest",
        "env PYTEST_ADDOPTS=--lf pytest",
        "export PYTEST_ADDOPTS='-k x' && cd . && pytest",
        "PYTEST_ADDOPTS='-k x'; export PYTEST_ADDOPTS; pytest",
        "declare -x PYTEST_ADDOPTS='-k x'; pytest",
        "PYTEST_ADDOPTS='-k x' npm run py",
        "PYTEST_ADDOPTS='-k x' bash -c 'uv run pytest'",
        "make test PYTEST_ADDOPTS='-k x'",
        "docker compose exec -e PYTEST_ADDOPTS=--lf web pytest",
        "vitest --project b",
        "vitest related b.js",
        "jest --findRelatedTests b.js",
        "jest --test-name-pattern x",
        "jest --selectProjects b",
        "NODE_OPTIONS=--test-only node --test",
        "bun test --shard=1/2",
        "GOFLAGS=-run=TestA go test ./...",
        "go test ./... -args -test.run TestA",
        "go test -count=0 ./...",
        "go test ./... -testify.m TestA",
        "gotestsum -- -run TestA ./...",
        "cargo test --examples",
        "cargo test --benches",
        "cargo test -- --ignored",
        "cargo test -- --skip slow",
        "mvn test -Dgroups=fast",
        "MAVEN_ARGS=-Dtest=ATest mvn test",
        "mvn test -pl '!api'",
        "dotnet test -- --filter-method '*.Adds'",
        "dotnet test --treenode-filter '/*/*/A/*'",
        "dotnet test -- NUnit.Where=cat==Fast",
        "pest --dirty",
        "pest --shard=1/2",
        "SPEC_OPTS='-e adds' rspec",
        "rake test TEST=test/a_test.rb",
        "TESTOPTS=--name=test_a rake test",
        "ctest -L fast",
        "GTEST_FILTER=A.* ctest",
        "meson test --suite unit",
        "swift test --skip Slow",
        "xcodebuild test -only-testing:ShopTests/A",
        "bazel test //... --test_size_filters=small",
        "dbt build --resource-type model",
        "DBT_EXCLUDE_RESOURCE_TYPES=unit_test dbt build",
        "MOCHA_OPTIONS='-g adds' mocha",
        "vitest --lastFailed",
        "MAVEN_OPTS='-Xmx2g -Dtest=ATest' mvn test",
        "JAVA_TOOL_OPTIONS=-Dgroups=fast mvn test",
        "mvn test -Dmaven.main.skip",
        "gradle test -x :packages:a:test",
        "gradle test --no-rebuild",
        "cypress run -s cypress/e2e/a.cy.ts",
        "cypress run --component",
        "cypress run --config specPattern=a.cy.ts",
        "cypress run --env grep=cart",
        "CYPRESS_SPEC_PATTERN=a.cy.ts cypress run",
        "wdio run wdio.conf.js --mochaOpts.grep cart",
        "wdio run wdio.conf.js --spec a.js",
        "detox test -t cart",
        "tap -O",
        "TAP_GREP=cart tap",
        "uvu -i cart",
        "cargo llvm-cov --exclude-from-test a",
        "TEST_DIRECTORY=./packages/... gotestsum",
        "GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0 ctest",
        "GTEST_FILTER=A.* meson test",
        "TF_CLI_ARGS_test=-filter=a.tftest.hcl terraform test",
        "rails test -e /slow/",
        "DEFAULT_TEST=test/models/*_test.rb rails test",
        "rake test TEST_OPTS=--name=test_a",
        "pest --tia --filtered",
    ],
)
def test_options_that_pick_tests_narrow_it(command, tree):
    assert not selection(command, tree).is_whole(tree.root)


@pytest.mark.parametrize(
    ("command", "doubts"),
    [
        ("pytest -xvs -n auto --cov shop --cov-report term-missing --timeout=60 -p no:cacheprovider --tb short", ""),
        ("jest --ci --run-in-band --no-coverage --reporters default summary --config ./jest.config.ts", ""),
        ("go test -race -count 1 -timeout 5m -test.v -coverprofile c.out ./...", ""),
        ("cargo test --locked --no-fail-fast -- --nocapture --test-threads 1", ""),
        ("mvn -B -ntp -T 1C -Dspring.profiles.active=test test", ""),
        ("./gradlew test --no-daemon --console plain --no-build-cache", ""),
        ("golangci-lint run --timeout 5m -c .golangci.yml", ""),
        ("pytest --next-year", "--next-year"),
        ("pytest --html report.html", "--html report.html"),
        ("jest --next-year 3", "--nextYear 3"),
        ("mvn --next-year test", "--next-year"),
        ("pytest -m 'not slow'", "-m not slow"),
        ("go test -short ./...", "-short"),
        ("pytest -c smoke.ini", "-c smoke.ini"),
        ("vitest --project dom", "--project dom"),
        ("phpunit --testsuite Unit", "--testsuite Unit"),
        ("mypy --ignore-missing-imports .", "--ignore-missing-imports"),
    ],
)
def test_an_option_that_is_not_known_to_be_harmless_is_in_doubt(command, doubts, tree):
    found = selection(command, tree)
    assert (found.is_whole(tree.root), " ".join(found.in_doubt)) == (True, doubts)


@pytest.mark.parametrize(
    "command",
    [
        "rake -n test",
        "rake spec -T",
        "hatch test --show",
        "gradle test --test-dry-run",
        "swift test list",
        "tap report",
    ],
)
def test_some_options_run_no_test(command, tree):
    assert scan(command, tree.root, tree).checks == []


@pytest.mark.parametrize(
    "command", ["cargo llvm-cov --ignore-run-fail", "TESTINGPLATFORM_EXITCODE_IGNORE=2 dotnet test"]
)
def test_some_make_the_exit_status_worthless(command, tree):
    assert not scan(command, tree.root, tree).checks[0].trusts_status


@pytest.mark.parametrize(
    ("file", "text", "steps"),
    [
        ("maven.config", "# -DskipTests\n-T1C\n--batch-mode\n", ["test"]),
        ("maven.config", "-B -DskipTests\n", ["build"]),
        ("jvm.config", "-Xmx2g\n-Dmaven.test.skip=true\n", ["build"]),
    ],
)
def test_maven_takes_arguments_from_its_files(file, text, steps, tmp_path):
    write_files(tmp_path, {f".mvn/{file}": text, "api/pom.xml": ""})
    checks = scan("cd api && mvn test", str(tmp_path), Tree(str(tmp_path))).checks
    assert [check.step for check in checks if not check.selection.partial] == steps


@pytest.mark.parametrize(
    ("command", "is_whole"),
    [
        ("make -sj4 check V=1 VERBOSE=1 CFLAGS=-O0", True),
        ("make -k -j $(nproc) check TESTSUITEFLAGS='-j4 -v'", True),
        ("TESTS=a.test make check", True),  # the Makefile's own value wins
        ("TESTS=a.test make -e check", False),
        ("make check TESTS=a.test", False),
        ("make check TESTS=", False),
        ("make check TEST_LOGS=a.log", False),
        ("make check XFAIL_TESTS=a.test", False),
        ("make check RECHECK_LOGS=", False),
        ("make check SUBDIRS=lib", False),
        ("make check TESTSUITEFLAGS='-v 12'", False),
        ("TESTSUITEFLAGS='-k cart' make check", False),
        ("make check RUNTESTFLAGS=cart.exp", False),
        ("make recheck", False),
    ],
)
def test_automakes_variables(command, is_whole, tmp_path):
    write_files(tmp_path, {"Makefile.am": "TESTS = a.test b.test\n"})
    tree = Tree(str(tmp_path))
    assert selection(command, tree).is_whole(tree.root) == is_whole


@pytest.mark.parametrize(
    ("command", "inside", "outside"),
    [
        ("vitest --project b", "packages/b/b.test.ts", "packages/a/a.test.ts"),
        ("vitest --project @shop/a", "packages/a/a.test.ts", "packages/b/b.test.ts"),
        ("vitest run --dir unit", "unit/a.test.ts", "packages/a/a.test.ts"),
        ("vitest -p b", "packages/b/b.test.ts", "packages/a/a.test.ts"),
        ("vitest --project dom src/a.test.ts", "src/a.test.ts", "src/b.test.ts"),
        ("pytest --next-year tests/a.py", "tests/a.py", "tests/b.py"),
        ("pytest -c other.ini tests/a.py", "tests/a.py", "tests/b.py"),
        ("cargo test --examples", "examples/a.rs", "src/lib.rs"),
        ("dotnet test -- --filter-class Shop.CartTests", "tests/CartTests.cs", "tests/TaxTests.cs"),
        ("dotnet test --filter 'CartTests|FullyQualifiedName~VatTests'", "tests/VatTests.cs", "tests/TaxTests.cs"),
        ("rake test TEST=test/a_test.rb", "test/a_test.rb", "test/b_test.rb"),
        ("cypress run --spec e2e/a.cy.ts,e2e/b.cy.ts", "e2e/b.cy.ts", "e2e/c.cy.ts"),
        ("gradle test -x :packages:a:test", "packages/b/BTest.java", "packages/a/ATest.java"),
    ],
)
def test_a_named_part_of_the_suite_is_covered(command, inside, outside, tree):
    found = selection(command, tree)
    covered = [path for path in (inside, outside) if found.includes(f"{tree.root}/{path}", tree.root)]
    assert (covered, found.partial) == ([inside], False)


@pytest.mark.parametrize(
    ("command", "base"),
    [
        ("jest -o", "HEAD"),
        ("jest --changedSince origin/main", "origin/main"),
        ("jest --lastCommit", "HEAD^...HEAD"),
        ("vitest --changed --run", "HEAD"),
        ("vitest run --changed HEAD~1", "HEAD~1"),
        ("bun test --changed=main", "main"),
        ("biome lint --changed --since=next", "next"),
        ("turbo test --affected", "main"),
        ("TURBO_SCM_BASE=next turbo run test --affected", "next"),
        ("turbo test --filter '...[HEAD^1]'", "HEAD^1"),
        ("pnpm --filter '[origin/main]' test", "origin/main"),
        ("nx affected -t test", "main"),
        ("nx affected -t test --base=next --head=HEAD", "next...HEAD"),
        ("lerna run test --since next", "next"),
        ("turbo test", ""),
    ],
)
def test_the_git_base(command, base, tree):
    assert selection(command, tree).since == base


def test_source_files_that_tests_are_related_to(tree):
    assert [relative(path, tree.root) for path in selection("vitest related b.js --run", tree).related_to] == ["b.js"]
