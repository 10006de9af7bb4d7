"""Languages whose own tooling leaves a coverage report."""

import os
import sys

import pytest

from checks.model import Edit
from checks.proof import reports
from tests.helpers import ROOT, shell

CAPTURED = ROOT / "fixtures/coverage"
PRICING, REPORT = "src/main/java/shop/Pricing.java", "target/site/jacoco/jacoco.xml"
FUNCTIONS = {
    "rs": "pub(crate) async fn used(net: u32) -> u32 {\n    net\n}\nfn unused<T>(net: T) -> T {\n    net\n}\n",
    "kt": "fun used(net: Int): Int {\n    return net\n}\nfun <T> unused(net: T): T {\n    return net\n}\n",
    "java": "class A { int used(int a) {\n  return a;\n}\nstatic List<T> unused(T a) {\n  return of(a);\n}}\n",
    "cs": "class A { int used(int a) {\n  return a;\n}\nasync Task<int> unused(int a) {\n  return a;\n}}\n",
    "rb": "def used(net)\n  net\nend\ndef self.unused(net)\n  net\nend\n",
    "php": "<?php function used($net) {\n  return $net;\n}\nfunction unused($net) {\n  return $net;\n}\n",
}


def java_project(project, script):
    """Its Maven is a stand-in, which needs no network."""
    files = {".gitignore": "target/\n", "pom.xml": "<project/>\n", "mvnw": f"#!/bin/sh\n{script}\n"}
    test = "class PricingTest {\n  @Test\n  void vat() {\n    assertEquals(12, vat(10));\n  }\n}\n"
    shop = project(files=files | {PRICING: "package shop;\n", "src/test/java/shop/PricingTest.java": test})
    shop.write(PRICING, (CAPTURED / "Pricing.java").read_text())
    (shop.root / "mvnw").chmod(0o755)
    (shop.root / REPORT).parent.mkdir(parents=True)
    return shop


def test_a_report_that_the_test_step_leaves(project):
    proved = java_project(project, f"cp {CAPTURED}/jacoco.xml {REPORT}").prove()
    assert (proved.unentered, proved.reached) == (["discount"], {PRICING: [5, 8]})


@pytest.mark.parametrize("content", [(CAPTURED / "jacoco.xml").read_text(), "<report><package"], ids=["old", "cut"])
def test_a_report_from_before_the_change_or_cut_short_fails_nothing(project, content):
    shop = java_project(project, "true")
    (shop.root / REPORT).write_text(content)
    if content.endswith(">"):
        os.utime(shop.root / REPORT, (0, 0))
    proved = shop.prove()
    assert (proved.holds, proved.unmeasured) == (
        True,
        {PRICING: "./mvnw test left no LCOV, Cobertura or JaCoCo report"},
    )


@pytest.mark.parametrize("form", ["lcov", "xml"])
def test_lcov_and_cobertura_as_a_real_tool_writes_them(tmp_path, form):
    (tmp_path / "shop.py").write_text("def unused():\n    return 1\n")
    shell(f"{sys.executable} -m coverage run shop.py && {sys.executable} -m coverage {form} -o report", tmp_path)
    assert reports.read_report((tmp_path / "report").read_text()) == [("shop.py", {1: 1, 2: 0})]


@pytest.mark.parametrize("suffix", FUNCTIONS)
def test_a_function_is_entered_if_a_line_of_its_body_ran(suffix):
    name = f"shop.{suffix}"
    reported = [reports.Reported(f"src/{name}", {1: 1, 2: 1, 4: 1, 5: 0}), reports.Reported(name, {5: 1})]
    measured = reports.measurement(Edit(f"/a/src/{name}", None, FUNCTIONS[suffix]), reported)
    assert {each.name: each.is_entered for each in measured.functions} == {"used": True, "unused": False}
