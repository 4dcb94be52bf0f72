import gzip
import io
import tarfile

import pytest

from numgrade.errors import InputError
from numgrade.intake import files, tars

CODE = b"def fit(x):\n    return x\n"


def tarred(entries, compression="gz", **options):
    """An entry that is text is a link to that path."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", **options) as archive:
        for name, content in entries.items():
            header = tarfile.TarInfo(name)
            if isinstance(content, str):
                header.type, header.linkname, content = tarfile.SYMTYPE, content, b""
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "compression"),
    [("a.tar.gz", "gz"), ("a.tar", ""), ("a.tar.bz2", "bz2"), ("a.tar.xz", "xz"), ("a.zip", "gz")],
)
def test_a_tar_reads_as_its_files_without_litter(read, name, compression):
    entries = {"./hw/ridge.py": CODE, "./hw/._ridge.py": b"\0", "./hw/données/a.csv": b"1"}
    assert read({name: tarred(entries, compression)}) == (
        {"ridge.py": CODE, "données/a.csv": b"1"},
        (),
    )


def test_a_link_is_left_out_and_no_path_leaves_the_submission(read):
    found, (note,) = read({"a.tgz": tarred({"../../ridge.py": CODE, "data.csv": "ridge.py"})})
    assert found == {"ridge.py": CODE}
    assert "data.csv is a link" in note.text


def test_a_tar_of_data_beside_code_stays_closed(read):
    handed_in = {"ridge.py": CODE, "data.tar.gz": tarred({"a.csv": b"1"})}
    assert read(handed_in) == (handed_in, ())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tarred({"ridge.py": CODE})[:-20], "damaged or is not a tar archive"),
        (tarred({"ridge.py": CODE * 100}, "")[:2000], "damaged or is not a tar archive"),
        (gzip.compress(CODE), "damaged or is not a tar archive"),
        (tarred({"x" * 2**21: CODE}), "impossible size"),
        (tarred({f"{n}.py": b"" for n in range(files.MAX_FILES + 1)}), "too many files"),
    ],
    ids=["cut gzip", "cut tar", "no tar inside", "huge header", "many files"],
)
def test_a_bad_tar_is_refused_with_the_cause(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read({"a.tar.gz": data})


def test_litter_cannot_make_a_tar_endless(read, monkeypatch):
    monkeypatch.setattr(tars, "_MAX_ENTRIES", 10)
    with pytest.raises(InputError, match="too many files"):
        read({"a.tgz": tarred({f".git/{n}": b"" for n in range(11)})})


def test_all_tars_of_a_submission_share_one_limit(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_TOTAL", 3 * 2**20)
    part = tarred({"ridge.py": CODE, ".git/pack": bytes(2 * 2**20)})
    found, notes = read({"a.tgz": part, "b.tgz": part})
    assert [name for name, data in found.items() if data] == ["a.tgz/ridge.py"]
    assert "b.tgz unpacks to more than the limit" in notes[0].text
