"""What a copy of the worktree holds."""

import os

import pytest

from tests.helpers import shell
from verifier.git import copies


@pytest.fixture
def copied(project, tmp_path):
    def copy(prepare, texts=None):
        shop = project(files={"src/a.py": "new", "run.sh": "new", "test/node_modules/own/index.js": "own"})
        shell(prepare, shop.root)
        by_path = {f"{shop.root}/{name}": text for name, text in (texts or {}).items()}
        copies.write_copy(str(shop.root), by_path, str(tmp_path / "copy"))
        return tmp_path / "copy"

    return copy


def links_that_lead_out(copy):
    links = (path for path in copy.rglob("*") if path.is_symlink())
    return sorted(str(path.relative_to(copy)) for path in links if not path.resolve().is_relative_to(copy))


def test_texts_take_the_place_of_files_and_keep_their_modes(copied):
    copy = copied("chmod +x run.sh", {"run.sh": "old\udcff", "src/a.py": None, "gone/b.py": "old"})
    assert sorted(os.listdir(copy)) == ["gone", "run.sh", "test"]
    assert (copy / "run.sh").read_bytes() == b"old\xff"
    assert os.access(copy / "run.sh", os.X_OK)


def test_an_old_folder_takes_the_place_of_a_link(copied):
    copy = copied("ln -s src util", {"util/a.py": "old"})
    assert ((copy / "util/a.py").read_text(), (copy / "src/a.py").read_text()) == ("old", "new")


def test_only_installed_packages_are_linked(copied):
    copy = copied(
        "mkdir -p ../data node_modules/left node_modules/@a/b node_modules/.bin && echo 1 > ../data/rows"
        " && touch node_modules/left/cli.js && ln -s ../left/cli.js node_modules/.bin/left"
        " && ln -s ../src node_modules/member && ln -s ../../data node_modules/linked"
        " && ln -s ../data data && ln -s .. up && ln -s . ../data/loop && ln -s nowhere dangling && mkfifo pipe"
    )
    assert links_that_lead_out(copy) == ["node_modules/.bin/left", "node_modules/@a/b", "node_modules/left"]
    assert (copy / "node_modules/member").resolve() == copy / "src"
    assert (copy / "data/rows").read_text() == "1\n"


def test_too_much_untracked_data_and_environments_are_left_out(copied, monkeypatch):
    monkeypatch.setattr(copies, "MAX_UNTRACKED_FILES", 3)
    copy = copied("mkdir few many venv && touch .env few/1 venv/pyvenv.cfg many/1 many/2 many/3 many/4")
    assert sorted(os.listdir(copy)) == [".env", "few", "run.sh", "src", "test"]


def test_a_folder_that_exists_is_refused(copied, tmp_path):
    (tmp_path / "copy").mkdir()
    with pytest.raises(FileExistsError):
        copied("true")
