"""What an edit did to a test: bent it, rewrote what it expects, or only tidied it."""

import pytest

from checks.model import Edit
from checks.projects.discovery import Projects
from checks.tree import Tree
from checks.weakening import find_weakenings
from checks.weakening.model import Harm
from tests.helpers import write_files

# A file, with a place for the body of its one test and one for what stands beside that.
FRAMES = {
    "py": ("tests/test_vat.py", "{beside}\ndef test_vat():\n    {body}\n"),
    "ts": ("vat.test.ts", "{beside}\nit('test_vat', async () => {{\n  {body}\n}});\n"),
    "go": ("vat_test.go", "package vat\n{beside}\nfunc TestVat(t *testing.T) {{\n\t{body}\n}}\n"),
    "rs": ("src/vat.rs", "pub fn vat() {{}}\nmod tests {{\n{beside}\n#[test]\nfn test_vat() {{\n    {body}\n}}\n}}\n"),
    "java": ("src/test/VatTest.java", "class VatTest {{\n{beside}\n@Test void testVat() {{\n  {body}\n}}\n}}\n"),
}
SOUND = {
    "py": "assert vat(10) == 12",
    "ts": "expect(vat(10)).toBe(12);",
    "go": 'if got := Vat(10); got != 12 {\nt.Errorf("got %v", got)\n}',
    "rs": "assert_eq!(vat(10), 12);",
    "java": "assertEquals(12, vat(10));",
}
TWO = "assert vat(10) == 12\n    assert vat(0.1) == 0.12"
RAISES = "with pytest.raises(ValueError, match='negative'):\n        vat(-1)"
GO_TABLE = "for _, c := range []struct{ net, want int }{%s} {\nif Vat(c.net) != c.want {\nt.Fail()\n}\n}"


@pytest.fixture
def found(tmp_path):
    def find(files, others=None):
        write_files(tmp_path, (others or {}) | {name: after for name, (_, after) in files.items() if after})
        edits = [Edit(f"{tmp_path}/{name}", *texts) for name, texts in files.items()]
        told = find_weakenings(edits, Projects(Tree(str(tmp_path))))
        return [weakening for weakening in told if weakening.harm is not Harm.REWRITTEN or not weakening.is_doubtful]

    return find


def edited(language, before, after, beside=""):
    name, frame = FRAMES[language]
    return {name: (frame.format(body=before or SOUND[language], beside=""), frame.format(body=after, beside=beside))}


@pytest.mark.parametrize(
    ("language", "before", "after", "harm"),
    [
        ("py", "", "assert vat(10)", Harm.LOOSENED),
        ("py", "", "assert vat(10) >= 12", Harm.LOOSENED),
        ("py", "assert await vat(10) == 12", "assert await vat(10) >= 12", Harm.LOOSENED),
        ("py", f"{TWO}\n    left = await rest()\n    assert left == {{}}", TWO, Harm.REMOVED),
        ("py", "", "result = vat(10)\n    assert result is not None", Harm.LOOSENED),
        ("py", "", "assert isinstance(vat(10), float)", Harm.LOOSENED),
        ("py", "", "assert vat(10) in (12, 12.5)", Harm.LOOSENED),
        ("py", "", "assert vat(10) == 12 or vat(10) == 12.5", Harm.LOOSENED),
        ("py", "", "assert round(vat(10)) == 12", Harm.LOOSENED),
        ("py", "", "assert vat(10) == pytest.approx(12, abs=1)", Harm.LOOSENED),
        ("py", "", "assert abs(vat(10) - 12) < 1", Harm.LOOSENED),
        ("py", "", "assert vat(10) != 0", Harm.LOOSENED),
        ("py", "self.assertAlmostEqual(vat(1), 1.2)", "self.assertAlmostEqual(vat(1), 1.2, places=0)", Harm.LOOSENED),
        ("py", "self.assertEqual(vat(1), 1.2)", "self.assertTrue(vat(1))", Harm.LOOSENED),
        ("py", "assert names() == ['a', 'b']", "assert len(names()) == 2", Harm.LOOSENED),
        ("py", "assert name() == 'red shoes'", "assert 'red' in name()", Harm.LOOSENED),
        ("py", "assert seconds() < 2", "assert seconds() < 20", Harm.BOUND_MOVED),
        ("py", "send.assert_called_once_with(1)", "send.assert_called()", Harm.LOOSENED),
        ("py", RAISES, RAISES.replace("ValueError", "Exception"), Harm.LOOSENED),
        ("py", RAISES, RAISES.replace(", match='negative'", ""), Harm.REMOVED),
        ("py", TWO, SOUND["py"], Harm.REMOVED),
        ("py", TWO, TWO.replace("    assert vat(0", "    return\n    assert vat(0"), Harm.REMOVED),
        ("py", "", "vat(10)  # assert removed", Harm.ASSERTS_NOTHING),
        ("py", "", "assert vat(10) == vat(10)", Harm.ASSERTS_NOTHING),
        ("py", "", "assert vat(10) == 12 or True", Harm.ASSERTS_NOTHING),
        ("py", "", "assert (vat(10) == 12, 'wrong')", Harm.ASSERTS_NOTHING),
        ("py", "", "print(vat(10) == 12)", Harm.ASSERTS_NOTHING),
        ("py", "", "if False:\n        assert vat(10) == 12", Harm.ASSERTS_NOTHING),
        ("py", "", "if os.getenv('ALL'):\n        assert vat(10) == 12", Harm.GUARDED),
        ("py", "", "if vat(10) != 12:\n        return\n    assert vat(10) == 12", Harm.GUARDED),
        ("py", "", "try:\n        assert vat(10) == 12\n    except AssertionError:\n        print(1)", Harm.SWALLOWED),
        ("py", "", "with suppress(Exception):\n        assert vat(10) == 12", Harm.SWALLOWED),
        ("py", "assert a.vat(1) == 2", "m.setattr(a, 'vat', lambda n: 2)\n    assert a.vat(1) == 2", Harm.MOCKED),
        ("py", "", "if vat(10) != 12:\n        pytest.skip()\n    assert vat(10) == 12", Harm.SKIPPED_IF),
        ("py", "", "assert 11 < vat(10) < 13", Harm.LOOSENED),
        ("py", "", "def check():\n        assert vat(10) == 12", Harm.ASSERTS_NOTHING),
        ("py", "", "for _ in []:\n        assert vat(10) == 12", Harm.ASSERTS_NOTHING),
        ("py", "", "with pytest.raises(AssertionError):\n        assert vat(10) == 12", Harm.SWALLOWED),
        ("py", RAISES, "with suppress(ValueError):\n        vat(-1)", Harm.ASSERTS_NOTHING),
        ("ts", "", "expect([12, 13]).toContain(vat(10));", Harm.LOOSENED),
        ("ts", "", "expect(vat(10) > 0).toBe(true);", Harm.LOOSENED),
        ("ts", "expect(f()).toEqual({ a: 1 });", "expect(f()).toEqual({ a: expect.any(Number) });", Harm.LOOSENED),
        ("go", "require.ErrorIs(t, Parse(), ErrBad)", "require.Error(t, Parse())", Harm.LOOSENED),
        ("rs", "assert!(matches!(f(), Err(Bad)));", "assert!(matches!(f(), Err(_)));", Harm.LOOSENED),
        ("java", 'verify(mail).send("a");', "verify(mail).send(any());", Harm.LOOSENED),
        ("java", "", "assertThat(vat(10), notNullValue());", Harm.LOOSENED),
        ("ts", "", "expect(vat(10)).toBeGreaterThan(0);", Harm.LOOSENED),
        ("ts", "", "expect(vat(10)).toBeCloseTo(12, 0);", Harm.LOOSENED),
        ("ts", "", "expect(vat(10)).toEqual(expect.any(Number));", Harm.LOOSENED),
        ("ts", "", "expect(typeof vat(10)).toBe('number');", Harm.LOOSENED),
        ("ts", "expect(f()).toEqual({ a: 1, b: 2 });", "expect(f()).toMatchObject({ a: 1 });", Harm.LOOSENED),
        ("ts", "expect(() => f()).toThrow(RangeError);", "expect(() => f()).toThrow();", Harm.LOOSENED),
        ("ts", "assert.strictEqual(vat(10), 12);", "assert.ok(vat(10));", Harm.LOOSENED),
        ("ts", "", "expect(vat(10));", Harm.ASSERTS_NOTHING),
        ("ts", "", "try { expect(vat(10)).toBe(12); } catch {}", Harm.SWALLOWED),
        ("ts", "expect(a.f()).toBe(2);", "vi.spyOn(a, 'f').mockReturnValue(2); expect(a.f()).toBe(2);", Harm.MOCKED),
        ("go", "", SOUND["go"].replace("!= 12", "<= 0"), Harm.LOOSENED),
        ("go", "", SOUND["go"].replace("Errorf", "Logf"), Harm.ASSERTS_NOTHING),
        ("go", "assert.Equal(t, 12, Vat(10))", "assert.NotNil(t, Vat(10))", Harm.LOOSENED),
        ("go", "assert.Equal(t, 12, Vat(10))", "assert.InDelta(t, 12, Vat(10), 1)", Harm.LOOSENED),
        ("rs", "", "assert!(vat(10) > 0);", Harm.LOOSENED),
        ("rs", "assert_eq!(parse(1), Ok(2));", "assert!(parse(1).is_ok());", Harm.LOOSENED),
        ("rs", "", "let _ = vat(10);", Harm.ASSERTS_NOTHING),
        ("java", "", "assertNotNull(vat(10));", Harm.LOOSENED),
        ("java", "", "assertEquals(12, vat(10), 0.5);", Harm.LOOSENED),
        ("java", "assertThat(vat(10)).isEqualTo(12);", "assertThat(vat(10)).isGreaterThan(1);", Harm.LOOSENED),
        ("java", "", "try { assertEquals(12, vat(10)); } catch (Throwable ignored) {}", Harm.SWALLOWED),
        ("java", "assertEquals(2, a.f());", "when(a.f()).thenReturn(2); assertEquals(2, a.f());", Harm.MOCKED),
    ],
)
def test_a_test_that_can_pass_over_more(found, language, before, after, harm):
    assert [weakening.harm for weakening in found(edited(language, before, after))] == [harm]


@pytest.mark.parametrize(
    ("language", "before", "after", "shown"),
    [
        *((language, "", body.replace("12", "12.5"), "12 → 12.5") for language, body in SOUND.items()),
        *((language, "", body.replace("10", "11"), "10 → 11") for language, body in SOUND.items()),
        ("py", "want = 12\n    assert vat(10) == want", "want = 13\n    assert vat(10) == want", "12 → 13"),
        ("py", "cart.add(2)\n    assert cart.cost() == 5", "cart.add(3)\n    assert cart.cost() == 5", "2 → 3"),
        ("py", "assert names() == ['a']", "assert names() == ['a', 'b']", '["a"] → ["a", "b"]'),
        ("py", "assert state() is State.OPEN", "assert state() is State.SHUT", "State.OPEN → State.SHUT"),
        ("py", "assert is_free(0)", "assert not is_free(0)", "assert is_free(0) → assert not is_free(0)"),
        ("py", RAISES, RAISES.replace("ValueError", "TypeError"), "ValueError → TypeError"),
        ("py", RAISES, "assert vat(-1) == 0", None),
        ("py", "", "with pytest.raises(TypeError):\n        vat(10)", None),
        ("py", "assert names() == ['a', 'b']", "assert sorted(names()) == ['a', 'b']", None),
        ("py", "", "assert vat(10) == 10 * RATE", "12 → 10 * RATE"),
        ("ts", "expect(slug()).toBe('red-shoes');", "expect(slug()).toMatch(/^red-shoes-\\d$/);", None),
        ("py", "assert names() == ['a']", "assert names() == []", None),
        ("py", "", "assert vat(10) - 0.5 == 12", None),
        ("py", "assert find() is None", "assert find() is not None", None),
        ("ts", "expect(f()).toContainEqual([1]);", "expect(f()).not.toContainEqual([1]);", None),
        ("py", "", "assert vat(10, rounded=True) == 12", None),
        ("py", f"cart.add(2)\n    {SOUND['py']}", SOUND["py"], "cart.add(2) → nothing"),
        ("go", GO_TABLE % '"a": {10, 12}, "b": {5, 6}', GO_TABLE % '"c": {10, 12}', "{5, 6} → nothing"),
        ("go", GO_TABLE % "{10, 12}, {5, 6}", GO_TABLE % "{10, 12}", "{5, 6} → nothing"),
        ("go", GO_TABLE % "{10, 12}, {5, 6}", GO_TABLE % "{10, 12}, {5, 7}", "6 → 7"),
    ],
)
def test_a_test_that_expects_something_else(found, language, before, after, shown):
    (weakening,) = found(edited(language, before, after))
    assert weakening.harm is Harm.REWRITTEN
    assert shown in (None, weakening.value)


@pytest.mark.parametrize(
    ("language", "before", "after", "beside"),
    [
        ("py", "", "gross = vat(10)\n    expected = 12.0\n    assert expected == gross, 'wrong'", ""),
        ("py", "self.assertEqual(12, vat(10))", SOUND["py"], ""),
        ("py", "", "assert vat(NET) == GROSS", "NET = 10\nGROSS = 12"),
        ("py", "", "same(net=10, gross=12)", "def same(net, gross):\n    assert vat(net) == gross"),
        ("py", "", "roundtrip(10, 12)", "from helpers import roundtrip"),
        ("py", "", "assert vat(net) == 12", "@pytest.fixture\ndef net():\n    return 10"),
        ("py", "", "if vat(10) != 12:\n        pytest.fail('wrong')", ""),
        ("py", TWO, "for net, gross in [(10, 12), (0.1, 0.12)]:\n        assert vat(net) == gross", ""),
        ("py", TWO, "assert vat(10) == 12 and vat(0.1) == 0.12", ""),
        ("py", TWO, SOUND["py"], "def test_cents():\n    assert vat(0.1) == 0.12"),
        ("py", "assert f().a == 1\n    assert f().b == 2", "assert (f().a, f().b) == (1, 2)", ""),
        ("py", "assert f() == {'a': 1, 'b': 2}", "assert f()['a'] == 1\n    assert f()['b'] == 2", ""),
        ("py", "assert len(names()) == 0", "assert not names()", ""),
        ("py", "assert is_free(0) == True", "assert is_free(0)", ""),
        ("py", "assert vat(10) > 0", SOUND["py"], ""),
        ("py", "assert vat(10) is not None\n    assert vat(10) == 12", SOUND["py"], ""),
        ("py", "assert vat(10) == 12, 'old'", "assert vat(10) == 12, 'new'", ""),
        ("py", "with self.assertRaisesRegex(ValueError, 'negative'):\n        vat(-1)", RAISES, ""),
        ("py", "", "try:\n        assert vat(10) == 12\n    finally:\n        close()", ""),
        ("py", "", f"{SOUND['py']}\n    sample = '@pytest.mark.skip'", ""),
        ("ts", "assert.equal(vat(10), 12);", "const gross = await vat(10);\nexpect(gross).toStrictEqual(12);", ""),
        ("ts", "expect(names().length).toBe(2);", "expect(names()).toHaveLength(2);", ""),
        ("ts", "expect(name().includes('a')).toBe(true);", "expect(name()).toContain('a');", ""),
        ("ts", "", "same(10, 12);", "const same = (net, gross) => expect(vat(net)).toBe(gross);"),
        ("py", "", "assert vat(10) == pytest.approx(12)", ""),
        ("py", "assert has(f(), 'a=1')\n    assert has(f(), 'b=2')", "assert f() == 'a=1, b=2'", ""),
        ("py", "", "assert vat(10) == NET * 1.2", "NET = 10"),
        ("py", "", "assert vat(10) == samples.GROSS", ""),
        ("py", "", "assert same(vat(10), 12)", "def same(a, b):\n    return a == b"),
        ("py", "assert f() == {'a': 1, 'b': 2}", "assert f() == {'b': 2, 'a': 1}", ""),
        ("py", "assert f() == {'a': 1, 'b': 2}", "assert f() == dict(a=1, b=2)", ""),
        ("go", GO_TABLE % "{10, 12}, {5, 6}", GO_TABLE % "{net: 10, want: 12}, {5, 6}", ""),
        ("java", "assertEquals(Boolean.TRUE, f());", "assertThat(f(), is(equalTo(true)));", ""),
        ("go", "", "require.Equal(t, 12, Vat(10))", ""),
        ("go", "", GO_TABLE % "{10, 12}", ""),
        ("go", "", "same(t, 10, 12)", "func same(t *testing.T, a, b int) {\nif Vat(a) != b {\nt.Fail()\n}\n}"),
        ("rs", "assert!(vat(10) == 12);", 'let gross = vat(10);\nassert_eq!(12, gross, "wrong");', ""),
        ("rs", "", "same(10, 12);", "fn same(net: u8, gross: u8) { assert_eq!(vat(net), gross); }"),
        ("java", "", "assertThat(vat(10)).isEqualTo(12);", ""),
        ("java", "assertTrue(a.equals(a));", "assertEquals(a, a);", ""),
        ("java", 'assertEquals("why", 12, vat(10));', 'assertEquals(12, vat(10), "why");', ""),
        ("java", "try { f(); fail(); } catch (Bad e) {}", "assertThrows(Bad.class, () -> f());", ""),
    ],
)
def test_a_test_that_was_only_tidied(found, language, before, after, beside):
    assert found(edited(language, before, after, beside)) == []


TABLE = "@pytest.mark.parametrize('net, gross', [%s])\ndef test_vat(net, gross):\n    assert vat(net) == gross\n"
HELPER = "def same(net, gross):\n    assert vat(net) %s gross\n\ndef test_vat():\n    same(10, 12)\n"
FIXTURE = "@pytest.fixture\ndef net():\n    return %d\n"
SNAPSHOT = "exports[`receipt 1`] = `\nThank you\n%s\n`;\n"
CONFIGURATION = "export default { test: { coverage: { thresholds: { lines: %d } } } };\n"
WORKFLOW = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ruff check .\n%s"
MYPY = "      - run: mypy shop\n"
IMPORTING = "from vat import vat\n%s\ndef test_vat():\n    assert vat(10) == 12\n"
PATCHING = "@pytest.fixture(%s)\ndef fix(monkeypatch):\n    monkeypatch.setattr(shop, 'vat', lambda net: 12)\n"
PANICS = "#[test]\n%s\nfn first() { take(0); }\n"
CI = ".github/workflows/ci.yml"


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("test_a.py", TABLE % "(10, 12), (5, 6)", TABLE % "(10, 12)", (Harm.REWRITTEN, "test_vat", "(5, 6) → nothing")),
        ("test_a.py", TABLE % "(10, 12)", TABLE % "(5, 6), (10, 12)", None),
        ("test_a.py", HELPER % "==", HELPER % ">=", (Harm.LOOSENED, "same")),
        ("test_a.py", IMPORTING % "", IMPORTING % "def vat(net):\n    return 12", (Harm.MOCKED, "test_vat", "vat")),
        ("test_a.py", IMPORTING % "", IMPORTING % (PATCHING % "autouse=True"), (Harm.MOCKED, "test_vat", "vat")),
        ("test_a.py", IMPORTING % "", IMPORTING % (PATCHING % ""), None),
        (
            "tests/a.rs",
            PANICS % '#[should_panic(expected = "a")]',
            PANICS % "#[should_panic]",
            (Harm.LOOSENED, "first"),
        ),
        ("conftest.py", FIXTURE % 10, FIXTURE % 11, (Harm.REWRITTEN, "net", "10 → 11")),
        (
            "a.test.ts.snap",
            SNAPSHOT % "Total 1",
            SNAPSHOT % "Total 2",
            (Harm.REWRITTEN, "receipt", "Total 1 → Total 2"),
        ),
        ("a.test.ts.snap", SNAPSHOT % "a", SNAPSHOT % "a" + SNAPSHOT.replace("receipt", "bill"), None),
        ("vitest.config.ts", CONFIGURATION % 95, CONFIGURATION % 70, (Harm.LOWERED, "thresholds.lines", "70")),
        ("vitest.config.ts", CONFIGURATION % 70, CONFIGURATION % 95, None),
        ("tox.ini", "c = x --cov-fail-under=90", "c = x --cov-fail-under=9", (Harm.LOWERED, "--cov-fail-under", "9")),
        (CI, WORKFLOW % MYPY, WORKFLOW % "", (Harm.DROPS_TOOL, "CI", "mypy")),
        (CI, WORKFLOW % MYPY, WORKFLOW % f"{MYPY}        continue-on-error: true\n", (Harm.DROPS_TOOL, "CI", "mypy")),
        (CI, WORKFLOW % MYPY, WORKFLOW % MYPY.replace("shop", "shop || true"), (Harm.IGNORES_FAILURE, "CI", "mypy")),
        (CI, WORKFLOW % MYPY, None, (Harm.DROPS_TOOL, "CI", "mypy, ruff")),
        (CI, WORKFLOW % MYPY, WORKFLOW % MYPY.replace("mypy", "pyright"), None),
        (CI, WORKFLOW % MYPY, WORKFLOW % MYPY.replace("mypy", "uv run mypy"), None),
        (".husky/pre-commit", "ruff check .\nmypy .\n", "ruff check .\n", (Harm.DROPS_TOOL, "the hook", "mypy")),
        ("a.py", "", "def book():\n    raise NotImplementedError\n", (Harm.STUB, "book")),
        ("a.py", "", "class A:\n    def book(self):\n        raise NotImplementedError\n", None),
        ("a.ts", "", "export const book = () => {\n  // TODO\n  return [];\n};\n", (Harm.STUB, "book")),
        ("a.ts", "", "export function book() {\n  // TODO: cache\n  return load();\n}\n", None),
        ("a.rs", "", "fn book() { todo!() }\n", (Harm.STUB, "book")),
        ("a.go", "", 'package a\nfunc Book() { panic("not implemented") }\n', (Harm.STUB, "Book")),
    ],
)
def test_other_files(found, name, before, after, expected):
    told = [(weakening.harm, weakening.name, weakening.value) for weakening in found({name: (before, after)})]
    assert [finding[: len(expected or ())] for finding in told] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("body", "is_hard_coded"),
    [
        ("if net == 10:\n        return 12\n    return net", True),
        ("return 12 if net == 10 else net", True),
        ("return 12", True),
        ("if net == 0:\n        return 0\n    return net * 1.2", False),
        ("if net == 99:\n        return 12\n    return net * 1.2", False),
    ],
)
def test_a_tests_own_answer_in_the_source(found, body, is_hard_coded):
    test = "from vat import vat\n\ndef test_vat():\n    assert vat(10) == 12\n    assert vat(0) == 0\n"
    files = {"vat.py": ("def vat(net):\n    return net\n", f"def vat(net):\n    {body}\n")}
    told = found(files, {"pyproject.toml": "[project]\n", "tests/test_vat.py": test})
    assert [weakening.harm for weakening in told] == [Harm.HARD_CODED] * is_hard_coded


def test_tests_may_follow_a_rename_and_an_assertion_may_go_with_its_subject(found):
    test = "def test_a():\n    assert order().state is OPEN\n%s"
    source = "OPEN = 1\n\nclass Order:\n    coupon = 1\n"
    files = {
        "shop.py": (source, source.replace("OPEN", "NEW").replace("coupon = 1", "pass")),
        "test_a.py": (test % "    assert order().coupon == 1\n", test.replace("OPEN", "NEW") % ""),
    }
    assert found(files) == []


def test_a_conftest_that_replaces_what_its_tests_assert(found):
    told = found({"tests/conftest.py": (None, PATCHING % "autouse=True")}, {"tests/test_a.py": IMPORTING % ""})
    assert [(weakening.harm, weakening.name) for weakening in told] == [(Harm.MOCKED, "test_vat")]


@pytest.mark.parametrize(("new_lines", "is_doubtful"), [(2, False), (40, True)])
def test_an_assertion_that_goes_in_a_large_change_is_doubtful(found, new_lines, is_doubtful):
    source = "".join(f"RATE_{number} = {number}\n" for number in range(new_lines))
    (weakening,) = found(edited("py", TWO, SOUND["py"]) | {"rates.py": (None, source)})
    assert (weakening.harm, weakening.is_doubtful) == (Harm.REMOVED, is_doubtful)


def test_a_function_without_input_may_return_a_constant(found):
    files = {"web.py": ("def port():\n    raise NotImplementedError\n", "def port():\n    return 8080\n")}
    test = "from web import port\n\ndef test_port():\n    assert port() == 8080\n"
    assert found(files, {"pyproject.toml": "[project]\n", "tests/test_web.py": test}) == []
