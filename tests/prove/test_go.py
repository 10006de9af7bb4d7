DISCOUNT = "\nfunc Discount(net int) int {\n\tif net < 0 {\n\t\treturn 0\n\t}\n\treturn net / 10\n}\n"


def go_test(name, condition):
    return f'\nfunc {name}(t *testing.T) {{\n\tif {condition} {{\n\t\tt.Fatal("wrong")\n\t}}\n}}\n'


def test_a_function_that_no_test_enters(project):
    shop = project("go")
    shop.append("pricing/pricing.go", DISCOUNT)
    shop.write("alone/alone.go", "package alone\n\nfunc Alone() int { return 1 }\n")
    shop.write("pricing/plan9.go", "//go:build plan9\n\npackage pricing\n\nfunc Other() int { return 1 }\n")
    proved = shop.prove()
    assert proved.unentered == ["Alone", "Discount"]
    assert list(proved.unmeasured) == ["pricing/plan9.go"]


def test_a_test_that_does_not_compile_without_the_change_has_failed(project):
    shop = project("go")
    shop.write("pricing/discount.go", f"package pricing\n{DISCOUNT}")
    shop.append("pricing/pricing_test.go", go_test("TestDiscount", "Discount(20) != 2"))
    proved = shop.prove()
    assert (proved.holds, proved.tests) == (True, {"TestDiscount": "failed"})
    assert (proved.reached, proved.unreached) == ({"pricing/discount.go": [3, 4, 7]}, {"pricing/discount.go": [5]})


def test_reach_from_another_package_and_from_a_program_that_a_test_builds(project):
    runs = 'package run\n\nimport (\n\t"os/exec"\n\t"testing"\n)\n'
    runs += go_test("TestRuns", 'exec.Command("go", "run", "../cmd").Run() != nil')
    shop = project("go", {"run/run_test.go": runs, "cmd/main.go": "package main\n\nfunc main() {\n}\n"})
    shop.replace("pricing/pricing.go", "return 5", "return 2 + 3")
    shop.replace("cmd/main.go", "{\n", "{\n\tprintln()\n")
    proved = shop.prove()
    assert (proved.holds, proved.reached) == (True, {"cmd/main.go": [4], "pricing/pricing.go": [5]})


def test_a_hang_and_a_panic_do_not_hide_the_later_tests(project):
    old = "package pricing\n\nfunc Wait() int {\n\tfor {\n\t}\n}\n\nfunc Risk() int { panic(1) }\n"
    shop = project("go", {"pricing/old.go": old, "Makefile": "test:\n\tgo test -count 1 -coverprofile c.out ./...\n"})
    shop.write("pricing/old.go", "package pricing\n\nfunc Wait() int { return 1 }\n\nfunc Risk() int { return 1 }\n")
    conditions = {"TestWait": "Wait() != 1", "TestRisk": "Risk() != 1", "TestIdle": "Shipping() != 5"}
    shop.append("pricing/pricing_test.go", "".join(go_test(*each) for each in conditions.items()))
    assert shop.prove().tests == {"TestWait": "failed", "TestRisk": "failed", "TestIdle": "passed"}
    assert not (shop.root / "c.out").exists()


def test_the_old_code_does_not_run_among_the_users_files(project):
    old = 'package pricing\n\nimport "os"\n\nfunc Tidy() int {\n\tos.Remove("notes.txt")\n\treturn 0\n}\n'
    shop = project("go", {"pricing/tidy.go": old, "pricing/notes.txt": "mine"})
    shop.write("pricing/tidy.go", "package pricing\n\nfunc Tidy() int { return 1 }\n")
    shop.append("pricing/pricing_test.go", go_test("TestTidy", "Tidy() != 1"))
    assert shop.prove().tests == {"TestTidy": "failed"}
    assert shop.text("pricing/notes.txt") == "mine"


def test_a_failing_test_reaches_nothing(project):
    shop = project("go")
    shop.append("pricing/pricing.go", DISCOUNT)
    shop.append("pricing/pricing_test.go", go_test("TestDiscount", "Discount(20) != 3"))
    assert shop.prove().unentered == ["Discount"]
