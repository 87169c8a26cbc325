import pytest

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.files import read_text, writing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["x²", "min µ x² – ½·y\ns.t. Größe <= 3"])
def test_text_is_read_in_any_usual_encoding(tmp_path, encoding, text):
    (tmp_path / "p.qp").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "p.qp") == text


@pytest.mark.parametrize(("content", "message"), [(b"\0\1", "not text"), (b"x" * 9, "limit")])
def test_binary_and_oversized_files_are_refused(tmp_path, content, message):
    (tmp_path / "p.qp").write_bytes(content)
    with pytest.raises(QpdslError, match=message):
        read_text(tmp_path / "p.qp", limit=8)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (target := tmp_path / "out.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(target) as temporary:
        temporary.write_text("new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
