"""Which tests a change asks for, and which narrow runs pay."""

import pytest

from tests.story import Story

UTILS = """\
def echo(text):
    return text


def shorten(text):
    return _cut(text)


def _cut(text):
    return text[:3]


def unused():
    return 1


class Box:
    def __init__(self):
        self.size = 2

    def get(self):
        return 4
"""
SHORT_TESTS = """\
import shop


class TestShort:
    def test_cuts(self):
        assert shop.shorten("abcd") == "abc"

    def test_cuts_nothing(self):
        assert shop.shorten("a") == "a"


def test_other():
    assert True
"""
PYTHON = {
    "shop/__init__.py": "from shop.utils import Box, shorten\n",
    "shop/utils.py": UTILS,
    "shop/links.py": "def shorten(url):\n    return url\n",
    "tests/test_a_link.py": "from shop.links import shorten\n\n\ndef test_link():\n    assert shorten('a')\n",
    "tests/test_a_mock.py": "import shop\n\n\ndef test_it(mocker):\n    mocker.patch('shop.shorten')  # shorten\n",
    "tests/test_a_dict.py": "import shop\n\n\ndef test_it():\n    assert not {}.get(1)\n",
    "tests/test_echo.py": "from shop.utils import echo\n\n\ndef test_echo():\n    assert echo('a')\n",
    "tests/test_size.py": "from shop import Box\n\n\ndef test_size():\n    assert Box().get()\n",
    "tests/test_short.py": SHORT_TESTS,
}
SHORT = "tests/test_short.py"


@pytest.mark.parametrize(
    ("old", "new", "asked_for"),
    [
        ("return _cut(text)", "return _cut(text * 1)", SHORT),
        ("size = 2", "size = 3", "tests/test_size.py"),
        ("return 4", "return 5", "tests/test_size.py"),
        ("return 1", "return 2", "tests/test_echo.py"),
        ("    return text\n\n\ndef shorten(text):", "    return text  # as is\n\n\ndef shorten(text=''):", SHORT),
    ],
)
def test_the_test_that_would_do_is_named(tmp_path, old, new, asked_for):
    story = Story(tmp_path, "python", PYTHON)
    story.edit("shop/utils.py", old, new)
    story.run("pytest tests/test_cart.py tests/test_a_link.py tests/test_a_mock.py tests/test_a_dict.py")
    assert story.tests_asked_for() == [asked_for]
    story.run(f"pytest {asked_for}")
    assert story.tests_asked_for() == []


@pytest.mark.parametrize("named", ["tests/test_utils.py", "tests/test_utils/test_a.py", "tests/utils/test_a.py"])
def test_where_no_test_names_it_one_named_after_the_file_comes_before_an_importer(tmp_path, named):
    story = Story(tmp_path, "python", PYTHON | {named: ""})
    story.edit("shop/utils.py", "[:3]", "[:2]")
    story.run("pytest tests/test_echo.py")
    assert story.tests_asked_for() == [named]
    story.run(f"pytest {SHORT}")  # it names a caller
    assert story.tests_asked_for() == []


def test_an_end_to_end_test_does_not_displace_the_files_own(tmp_path):
    files = {"tests/e2e/test_a.py": "from shop.utils import unused\n\ndef test_a():\n    unused()\n"}
    story = Story(tmp_path, "python", PYTHON | files | {"tests/test_utils.py": ""})
    story.edit("shop/utils.py", "return 1", "return 2")
    story.run("pytest tests/test_utils.py")
    assert story.tests_asked_for() == []


@pytest.mark.parametrize(
    ("command", "pays"),
    [
        (f"pytest {SHORT}::TestShort", True),
        (f"pytest {SHORT}::TestShort tests/test_cart.py", True),
        (f"pytest {SHORT}::TestShort::test_cuts {SHORT}::TestShort::test_cuts_nothing", True),
        (f"pytest {SHORT} -k cuts", True),
        ("pytest -k SHORT", True),
        ("pytest -k 'not other'", True),
        ("pytest -k '(cuts and not nothing) or nothing'", True),
        ("python manage.py test tests.test_short.TestShort", True),
        ("python -m unittest tests.test_short tests.test_echo.Case.test_a", True),
        (f"pytest {SHORT}::TestShort::test_cuts", False),
        (f"pytest {SHORT}::TestShort -k nothing", False),
        (f"pytest {SHORT}::test_other", False),
        ("pytest -k 'cuts and not nothing'", False),
        ("pytest -k 'cuts or ('", False),
        ("pytest tests/test_echo.py -k cuts", False),
        (f"pytest -k cuts --deselect {SHORT}::TestShort::test_cuts", False),
        ("pytest -k cuts -m slow", False),
        ("python manage.py test tests.test_short.TestShort.test_cuts", False),
    ],
)
def test_a_filter_pays_for_a_source_file_if_it_ran_the_tests_that_name_the_change(tmp_path, command, pays):
    story = Story(tmp_path, "python", PYTHON)
    story.edit("shop/utils.py", "return _cut(text)", "return _cut(text * 1)")
    story.run(command)
    assert story.tests_asked_for() == ([] if pays else [SHORT])


@pytest.mark.parametrize(
    ("command", "pays"),
    [("pytest -k new", True), (f"pytest '{SHORT}::test_new[1]'", True), ("pytest -k other", False)],
)
def test_a_filter_pays_for_a_test_file_if_it_ran_the_changed_tests(tmp_path, command, pays):
    story = Story(tmp_path, "python", PYTHON)
    story.edit(SHORT, "def test_other", "def test_new(n):\n    assert n\n\n\ndef test_other")
    story.run(command)
    assert story.tests_asked_for() == ([] if pays else [SHORT])


# Each has a changed function with two tests, and a third test of something else.
OTHERS = {
    "node": (
        ("src/vat.ts", "export function rate() {\n  return 20;\n}\nexport const zero = () => 0;\n"),
        "test/tax.test.ts",
        {
            "src/index.ts": "export * from './vat.js';\n",
            "test/a.test.ts": "import { rate } from '../src/vat';\nvi.mock('../src/vat');\nit('a', () => rate());\n",
            "test/tax.test.ts": "import { rate, zero } from '../src';\ndescribe('the rate', () => {\n"
            "  it('is high', () => rate());\n  it('is even', () => rate());\n});\nit('is zero', () => zero());\n",
        },
    ),
    "go": (
        ("vat/vat.go", "package vat\n\nfunc Rate() int {\n\treturn 20\n}\n\nfunc Zero() int { return 0 }\n"),
        "vat/tax_test.go",
        {
            "vat/tax_test.go": "package vat\n\nfunc TestRateHigh(t *testing.T) { Rate() }\n\n"
            "func TestRateEven(t *testing.T) { Rate() }\n\nfunc TestZero(t *testing.T) { Zero() }\n"
        },
    ),
    "rust": (
        (
            "src/vat.rs",
            "pub fn rate() -> u32 {\n    20\n}\n\n#[cfg(test)]\nmod tests {\n"
            "    #[test]\n    fn rate_high() { rate(); }\n"
            "    #[test]\n    fn rate_even() { rate(); }\n    #[test]\n    fn zero() {}\n}\n",
        ),
        "src/vat.rs",
        {"src/lib.rs": "pub mod vat;\n"},
    ),
    "java": (
        ("src/main/java/Vat.java", "class Vat {\n  static int rate() {\n    return 20;\n  }\n}\n"),
        "src/test/java/TaxTest.java",
        {
            "pom.xml": "<project/>",
            "src/test/java/TaxTest.java": "class TaxTest {\n  @Test\n  void rateHigh() { Vat.rate(); }\n\n"
            "  @Test\n  void rateEven() { Vat.rate(); }\n\n  @Test\n  void zero() {}\n}\n",
        },
    ),
    "dotnet": (
        ("Vat.cs", "class Vat\n{\n    public static int Rate()\n    {\n        return 20;\n    }\n}\n"),
        "TaxTests.cs",
        {
            "Shop.csproj": '<Project><PackageReference Include="Microsoft.NET.Test.Sdk" /></Project>',
            "TaxTests.cs": "public class TaxTests\n{\n  [Fact]\n  public void RateHigh() { Vat.Rate(); }\n\n"
            "  [Fact]\n  public void RateEven() { Vat.Rate(); }\n\n  [Fact]\n  public void Zero() {}\n}\n",
        },
    ),
    "ruby": (
        ("lib/vat.rb", "class Vat\n  def self.rate\n    20\n  end\nend\n"),
        "spec/tax_spec.rb",
        {
            "Gemfile": "gem 'rspec'\n",
            "spec/tax_spec.rb": "describe Vat do\n  context 'the rate' do\n"
            "    it 'is high' do\n      Vat.rate\n    end\n"
            "    it 'is even' do\n      Vat.rate\n    end\n  end\n  it 'is zero' do\n  end\nend\n",
        },
    ),
}


@pytest.mark.parametrize(
    ("project", "command", "pays"),
    [
        ("node", "npx vitest run -t 'the rate'", True),
        ("node", "npx jest tax -t 'rate is (high|even)$'", True),
        ("node", "npx vitest run -t high", False),
        ("node", "npx vitest run -t '('", False),
        ("node", "npx vitest run test/a.test.ts", False),
        ("go", "go test ./vat -run TestRate", True),
        ("go", "go test ./... -run 'High|Even'", True),
        ("go", "go test ./vat -run '^TestRate$'", False),
        ("go", "go test ./vat -run TestRate/small", False),
        ("go", "go test ./vat -run TestRate -skip Even", False),
        ("go", "go test ./cart -run TestRate", False),
        ("rust", "cargo test rate_", True),
        ("rust", "cargo test vat::tests::rate", True),
        ("rust", "cargo test rate_high", False),
        ("rust", "cargo test rate_ -- --skip even", False),
        ("java", "mvn test -Dtest='TaxTest#rate*'", True),
        ("java", "mvn test -Dtest='TaxTest#rateHigh+rateEven'", True),
        ("java", "mvn test -Dtest='TaxTest#rateHigh'", False),
        ("dotnet", "dotnet test --filter 'FullyQualifiedName~Shop.TaxTests.Rate'", True),
        ("dotnet", "dotnet test --filter 'Name=RateHigh|Name=RateEven'", True),
        ("dotnet", "dotnet test --filter 'Name~Rate&Category=Fast'", False),
        ("ruby", "rspec spec/tax_spec.rb:2", True),
        ("ruby", "rspec -e 'the rate'", True),
        ("ruby", "rspec spec/tax_spec.rb:3", False),
    ],
)
def test_each_ecosystems_filters(tmp_path, project, command, pays):
    (source, text), test, files = OTHERS[project]
    story = Story(tmp_path, project if project in ("node", "go", "rust") else None, {source: text, **files})
    story.edit(source, "20", "21")
    story.run(command)
    assert story.tests_asked_for() == ([] if pays else [test])


def test_a_changed_inline_test_is_paid_by_running_it_alone(tmp_path):
    (source, text), _, files = OTHERS["rust"]
    story = Story(tmp_path, "rust", {source: text, **files})
    story.edit(source, "fn zero() {}", "fn zero() { assert!(0 < 1); }")
    story.run("cargo test rate_")
    assert story.tests_asked_for() == [source]
    story.run("cargo test zero")
    assert story.tests_asked_for() == []


def test_a_new_modules_tests_pay_for_the_line_that_declares_it(tmp_path):
    (source, text), _, files = OTHERS["rust"]
    story = Story(tmp_path, "rust", {source: text, **files})
    story.write("src/pricing/budget.rs", "pub fn left() {}\n#[test]\nfn is_left() { assert_eq!(left(), ()); }\n")
    story.write(source, f"pub mod budget;\n{text}")
    story.run("cargo test pricing::budget")
    assert story.tests_asked_for() == []
    story.edit(source, "20", "21")
    story.run("cargo test pricing::budget")
    assert story.tests_asked_for() == [source]


def test_a_test_that_the_own_command_leaves_out_is_never_asked_for(tmp_path):
    browser_test = "import { test } from '@playwright/test';\n"
    story = Story(tmp_path, "node", {"src/menu.ts": "export const a = 1;\n", "e2e/menu.spec.ts": browser_test})
    story.edit("src/menu.ts", "1", "2")
    story.write("e2e/menu.spec.ts", f"{browser_test}test('a', () => 2);\n")
    story.run("npx vitest run text")
    assert story.tests_asked_for() == []


def test_the_tests_of_its_caller_pay_for_a_go_helper(tmp_path):
    files = {
        "pricing/round.go": "package pricing\n\nfunc round() int { return 1 }\n",
        "pricing/total.go": "package pricing\n\nfunc Total() int { return round() }\n",
        "pricing/sum_test.go": "func TestSum(t *testing.T) { Total() }\n\nfunc TestOther(t *testing.T) {}\n",
    }
    story = Story(tmp_path, "go", files)
    story.edit("pricing/round.go", "1", "2")
    story.run("go test ./pricing -run Other")
    assert story.missing()
    story.run("go test ./pricing -run Sum")
    assert story.tests_asked_for() == []


def test_a_go_package_without_tests_asks_for_an_importers(tmp_path):
    importer = 'package cart\n\nimport "example.com/shop/clock"\n'
    story = Story(tmp_path, "go", {"clock/clock.go": "package clock\n\nvar Now = 1\n", "cart/time_test.go": importer})
    story.edit("clock/clock.go", "1", "2")
    story.run("go test ./pricing")
    story.run("go test ./clock", "?   \texample.com/shop/clock\t[no test files]")
    assert story.tests_asked_for() == ["cart/time_test.go"]
