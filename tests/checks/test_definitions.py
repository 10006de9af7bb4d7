import pytest

from checks.edits.definitions import changed_definitions
from checks.model import Edit
from checks.syntax.definitions import definitions_in


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            "A = 1\nif A:\n    def f():\n        def inner(): ...\nclass B:\n    x = 1\n    async def g(self): ...\n",
            "A f B B.g",
        ),
        (
            "a.ts",
            "import { a } from 'a';\nexport const b = async (\n  x,\n) => {\n  const local = 1;\n};\n"
            "export default function* c() {}\napp.get('/', () => {\n  const user = 1;\n});\nexport type T = 1;\n"
            "@Component({\n  a: 1,\n})\nexport class D<T> {\n  x = 1;\n  async e<U>(a) {\n    if (a) {}\n  }\n}\n"
            "exports.f = () => 1;\n",
            "b c T D D.e f",
        ),
        (
            "a.go",
            "package a\n\nconst (\n\tA int = 1\n\tB = 2\n)\n\ntype T struct {\n\tx int\n}\n\nvar v = 1\n\n"
            "func (t *T[K]) Get() {\n}\n\nfunc New[K any]() {}\n",
            "A B T v T.Get New",
        ),
        (
            "a.rs",
            "use a::b;\nmod c;\npub(crate) const A: u8 = 1;\n#[derive(Debug)]\npub enum S {\n    B(u8),\n}\n"
            "impl<T> Display for S<T>\nwhere\n    T: Copy,\n{\n    fn fmt() {}\n}\npub const fn f() {}\n"
            "mod tests {\n    async fn g() {}\n}\n",
            "A S S S.fmt f g",
        ),
        (
            "A.java",
            "package a;\npublic final class A {\n  private int x = f();\n  A() {}\n  @Override\n"
            "  public List<String> names(int a) {\n    return g();\n  }\n}\n",
            "A A.A A.names",
        ),
        ("A.kt", "data class A(val x: Int)\nobject B {\n  suspend fun f() = 1\n}\nval c = 1\n", "A B B.f"),
        ("A.cs", "namespace N\n{\n  class A\n  {\n    public int F() => 1;\n  }\n}\n", "A A.F"),
        ("a.rb", "module M\n  class A < B\n    def self.f\n    end\n    def g?; end\n  end\nend\n", "A A.f A.g?"),
        ("a.php", "<?php\nfinal class A\n{\n    public static function f() {}\n}\n", "A A.f"),
        ("a.cpp", "#include <a>\nstatic int *f(void)\n{\n}\nstruct s *g() {}\nvoid A::h() {}\n", "f g A.h"),
    ],
)
def test_the_definitions_of_a_file(name, text, expected):
    found = [".".join(filter(None, (each.owner, each.name))) for each in definitions_in(name, text)]
    assert found == expected.split()


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("return 1", "return 2", [("f", range(4, 7))]),
        ("@cached", "@other", [("f", range(4, 7))]),
        ("x = 0", "x = 1", [("A", range(1, 7))]),
        ("def g", "def h", [("h", range(9, 11)), ("g", range(9, 11))]),
        ("return 1", '"""One."""\n        return (1)  # one', []),
    ],
)
def test_the_definitions_that_an_edit_changed(old, new, changed):
    before = "class A:\n    x = 0\n\n    @cached\n    def f(self):\n        return 1\n\n\ndef g():\n    pass\n"
    found = changed_definitions(Edit("a.py", before, before.replace(old, new)))
    assert [(each.name, each.lines) for each in found] == changed
