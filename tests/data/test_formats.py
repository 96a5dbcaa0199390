import bz2
import gzip
import io
import lzma
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from simloss.data import limits, table
from simloss.data.reading import read_table
from simloss.errors import ConfigError, DataError, SimlossError

ARFF_HEADER = """% made up
@RELATION people

@attribute age integer
@attribute\t'colour'\t{red, blue, 'dark green'}
@ATTRIBUTE height REAL [0, 250]
@attribute outcome {well,ill}
@data
"""


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def zipped(content, names=("data/people.csv", "__MACOSX/._people.csv")):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in names:
                archive.writestr(name, content)

    return saved(write)


def npz(**arrays):
    return saved(lambda stream: np.savez(stream, **arrays))


@pytest.fixture
def numbers():
    random = np.random.default_rng(0)
    features = random.normal(size=(30, 12)).round(3) * (random.random((30, 12)) < 0.6)
    return features, np.tile([-1, 1], 15)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_a_compressed_file_equals_the_plain_one(people, provide, pack):
    packed = pack(people.to_csv(index=False).encode())
    assert provide(packed)[0].checksum == provide(people)[0].checksum
    with pytest.raises(DataError, match="cannot be read"):
        provide(packed[: len(packed) // 2])


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_the_size_limit_holds_after_unpacking(provide, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**4)
    with pytest.raises(DataError, match=r"Unpacked.* the limit"):
        provide(pack(b"1,2\n" * 10**4))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_arff_equals_csv(people, provide, newline):
    people.loc[1, "age"] = 30.5  # an ARFF integer may have a fraction
    rows = people.to_csv(header=False, index=False, na_rep="?").replace(
        "dark green", "'dark green'"
    )
    content = (ARFF_HEADER + rows + "% end\n").replace("\n", newline).encode("utf-8-sig")
    assert provide(gzip.compress(content))[0].checksum == provide(people)[0].checksum


def test_keels_arff_equals_csv(people, provide):
    header = (
        "@relation people\n@attribute age integer[20,60]\n@attribute height real [0.0, 250.0]\n"
    )
    header += "@attribute outcome{well,ill}\n@inputs age, height\n@outputs outcome\n@data\n"
    people = people.drop(columns="colour")
    rows = people.to_csv(header=False, index=False, na_rep="<null>").replace(",", ", ")
    assert provide((header + rows).encode())[0].checksum == provide(people)[0].checksum


def test_an_arff_string_that_is_mostly_numbers_is_text(provide):
    header = "@relation r\n@attribute ticket string\n@attribute outcome {a,b}\n@data\n"
    rows = "1,a\n2,b\n" * 6 + "'PC 3',a\n"
    assert provide((header + rows).encode())[1].schema["columns"][0]["categories"][-1] == "PC 3"


def test_sparse_arff_with_dates_and_numbered_categories(provide):
    header = "@relation r\n@attribute x numeric\n@attribute zone {1,2,3}\n"
    header += '@attribute "day seen" date "yyyy-MM-dd"\n@attribute outcome {0,1}\n@data\n'
    rows = "{0 2.5,2 2024-01-01}\n{1 3,2 2024-01-02,3 1}\n" * 5
    dataset = provide((header + rows).encode(), keep=["x", "zone", "day seen"])[1]
    assert dataset.inputs[:2].tolist() == [[45292, 2.5, 1, 0], [45293, 0, 0, 1]]
    assert dataset.targets[:2].tolist() == [0, 1]


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_is_read_with_its_zeros(numbers, provide, tmp_path, zero_based):
    features, labels = numbers
    content = saved(lambda f: dump_svmlight_file(*numbers, f, zero_based=zero_based, comment="x"))
    dataset = provide(content, target="label")[1]
    np.testing.assert_array_equal(dataset.inputs, features)
    np.testing.assert_array_equal(dataset.targets, labels == 1)
    (tmp_path / "new").write_text("0\n0 2:7\n")
    wanted = np.zeros((2, 12))
    wanted[1, 2 if zero_based else 1] = 7
    np.testing.assert_array_equal(table.encode(tmp_path / "new", dataset.schema), wanted)
    with pytest.raises(ConfigError, match=r"header_row=0 does not apply to LIBSVM"):
        provide(content, header_row=0)


@pytest.mark.parametrize("name", ["PAR1", "FEA1", "ARROW1", "x" * 256 + "mustard", "[cm]", "% fat"])
def test_a_header_is_not_taken_for_another_format(tmp_path, name):
    (tmp_path / "f").write_text(f"{name},b\n1,2\n3,4\n")
    assert read_table(tmp_path / "f")[name].tolist() == [1, 3]


def test_times_of_day_are_not_taken_for_libsvm(tmp_path):
    (tmp_path / "f").write_text("1,2024-01-01 10:30,5\n2,2024-01-02 11:30,6\n")
    assert read_table(tmp_path / "f", header_row=0).column_3.tolist() == [5, 6]


def test_npz_gives_features_labels_and_groups(numbers, provide):
    features, labels = numbers
    words = np.where(labels == 1, b"yes", b"no")[:, None]
    content = npz(X=features.astype(">f8"), y=words, person=np.arange(30) // 3)
    dataset = provide(content, target="y", group="person")[1]
    np.testing.assert_array_equal(dataset.inputs, features)
    np.testing.assert_array_equal(dataset.targets, labels == 1)
    np.testing.assert_array_equal(dataset.groups, np.arange(30) // 3)


FRAME = pd.DataFrame({"a": [1, 2], "outcome": [3, 4]})
REFUSED = {
    "quotation marks": FRAME.to_json().encode(),
    "is not CSV": gzip.compress(pickle.dumps(FRAME)),
    "zip of 2 files": zipped(b"a,b", ["a.csv", "b.csv"]),
    "allow_pickle=False": npz(X=np.eye(2), y=np.array(["a", None])),
    "needs the arrays X": npz(data=np.eye(2), target=np.ones(2)),
    r"X \(rows, features\)": npz(X=np.ones((2, 2, 2)), y=np.ones(2)),
    "Length of values": npz(X=np.eye(2), y=np.ones(3)),
    "Line 9 .*Nominal": (ARFF_HEADER + "1,'20% pink',2,ill\n").encode(),
    "indices .* sorted": b"1 3:1 2:1\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_not_read_is_named(provide, message):
    with pytest.raises(SimlossError, match=message):
        provide(REFUSED[message])


def test_a_stray_cell_is_refused_and_stray_formatting_is_not(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for sheet in (book.active, book.create_sheet("Other")):
        for row in (["a", "b"], [1, 2], [3, 4]):
            sheet.append(row)
    book["Sheet"]["XFD1048576"].number_format = "0.0"
    book["Other"]["XFD1048576"] = "x"
    book.save(path)
    with pytest.raises(DataError, match="stray cell"):
        read_table(path)
    assert read_table(path, sheet="Sheet").to_dict("list") == {"a": [1, 3], "b": [2, 4]}
