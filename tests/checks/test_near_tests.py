import pytest

from checks.model import TEST, Step
from checks.paths import relative
from checks.projects.discovery import Projects
from checks.projects.near_tests import NearTests
from checks.tree import Tree
from tests.helpers import write_files

# In each, cart uses vat. The last two items are the tests near vat, and those related to it.
PROJECTS = {
    "python": (
        "src/shop/vat.py",
        {
            "pyproject.toml": "[project]\n",
            "src/shop/cart.py": "from . import vat\n",
            "tests/test_vat.py": "",
            "tests/test_rates.py": "from shop.vat import rate\n",
            "tests/test_cart.py": "import shop.cart\n",
            "tests/web/conftest.py": "from shop import cart\n",
            "tests/web/test_page.py": "",
            "tests/test_words.py": "# vat\n",
        },
        ["tests/test_vat.py"],
        ["tests/test_cart.py", "tests/test_rates.py", "tests/web/test_page.py"],
    ),
    "nodejs": (
        "src/vat.ts",
        {
            "package.json": "{}",
            "tsconfig.json": '{"compilerOptions": {"paths": {"#/*": ["./src/*"]}}} // why',
            "src/cart/index.ts": "export * from '../vat.js';\n",
            "test/rates.test.ts": "import { rate } from '#/vat';\n",
            "test/cart.test.ts": "const cart = require('../src/cart');\n",
            "test/words.test.ts": "",
        },
        ["test/rates.test.ts"],
        ["test/cart.test.ts", "test/rates.test.ts"],
    ),
    "go": (
        "vat/vat.go",
        {
            "go.mod": "module example.com/shop\n",
            "vat/rates_test.go": "",
            "cart/cart.go": 'import "example.com/shop/vat"\n',
            "cart/cart_test.go": "",
            "words/words_test.go": "",
        },
        ["vat/rates_test.go"],
        ["cart/cart_test.go", "vat/rates_test.go"],
    ),
    "rust": (
        "src/vat.rs",
        {
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/lib.rs": "mod cart;\nmod vat;\nmod words;\n",
            "src/vat.rs": "#[cfg(test)]\nmod tests {\n#[test]\nfn a() {}\n}\n",
            "src/cart.rs": "use crate::vat::rate;\n#[test]\nfn a() {}\n",
            "src/words.rs": "#[test]\nfn a() {}\n",
        },
        ["src/vat.rs"],
        ["src/cart.rs", "src/vat.rs"],
    ),
}


@pytest.mark.parametrize("type", PROJECTS)
def test_near_and_related_tests(type, tmp_path):
    changed, files, near, related = PROJECTS[type]
    write_files(tmp_path, {changed: "", **files})
    root = str(tmp_path)
    near_tests = NearTests(Projects(Tree(root)), Step(TEST, root, type, "", root, "", TEST))
    assert [relative(path, root) for path in near_tests.near(f"{root}/{changed}")] == near
    assert [relative(path, root) for path in near_tests.related(f"{root}/{changed}")] == related
