import pytest

from tests.session import Session, is_block, is_in_part


@pytest.mark.parametrize(("encoding", "old", "new"), [("latin-1", "é", "è"), ("shift_jis", "あ", "い")])
def test_a_change_to_text_that_is_no_utf_8_is_a_change(tmp_path, encoding, old, new):
    def saved(comment, word):
        text = f"# coding: {encoding}\n\n# {comment}\nWORD = '{word}'\n"
        return text.encode(encoding).decode(errors="surrogateescape")

    files = {"shop/words.py": saved(old, old), "docs/comment.txt": saved(new, old), "docs/word.txt": saved(new, new)}
    session = Session.in_sample(tmp_path, files)
    session.prompt()
    session.bash("cp docs/comment.txt shop/words.py")
    assert is_in_part(session.stop())
    session.bash("cp docs/word.txt shop/words.py")
    assert is_block(session.stop())
