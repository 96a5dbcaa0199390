import numpy as np
import pandas as pd
import pytest

from simloss.data import limits
from simloss.data.reading import read_table
from simloss.errors import ConfigError, DataError

CLEAN = "size,weight,kind\n1.5,1200.25,café\n-2.25,,tea\n3,40,tea\n"
EUROPEAN = "size;weight;kind\n1,5;1.200,25;café\n-2,25;;tea\n3;40;tea\n"
WANTED = pd.DataFrame(
    {"size": [1.5, -2.25, 3], "weight": [1200.25, np.nan, 40], "kind": ["café", "tea", "tea"]}
)


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return write_and_read


def assert_wanted(frame):
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), WANTED)


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",,", ",?,").replace(",", "   "),
    "decimal commas": EUROPEAN,
    "spaced thousands": EUROPEAN.replace("1.200", "1\xa0200"),
    "quoted thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "sep line": "sep=;\n" + EUROPEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows-1252": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").replace("é", "e\u0301"),
    "titles": "Drinks, by size\nExported,2024\n\n" + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\ncm,g,\n"),
    "footer": CLEAN + "Total,2.25,\nSource: the shop\n",
    "empty rows": CLEAN.replace("tea\n", "tea\n\n  \n,,\n"),
    "repeated header": CLEAN.replace("café\n", "café\nsize,weight,kind\n"),
    "padding": CLEAN.replace(",", " , ").replace("\n", ",\n"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "dash": CLEAN.replace(",,", ",-,"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
    "typographic minus": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "unit in cells": CLEAN.replace("0.25", "0.25 g").replace("40", "40 g"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_messy_file_equals_the_clean_one(read, form):
    assert_wanted(read(SAVED_AS[form]))


def test_parquet_is_known_by_its_content(read):
    assert_wanted(read(WANTED.to_parquet()))


def test_a_workbook_is_searched_for_its_table(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Nothing here"]}).to_excel(book, sheet_name="Notes", index=False)
        WANTED.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        WANTED.add_prefix("old ").to_excel(book, sheet_name="Old", index=False)
    with pytest.raises(DataError, match=r"sheets Data, Old.*--sheet=NAME"):
        read_table(path, prefix="--")
    assert_wanted(read_table(path, sheet="data"))
    assert_wanted(read_table(path, expect=["Kind"]))
    assert read_table(path, sheet="Data").index.tolist() == [4, 5, 6]


def test_what_was_skipped_is_noted(read):
    assert "row 1, 2" in read(SAVED_AS["titles"]).attrs["notes"][0]


def test_a_category_called_total_keeps_its_last_row(read):
    table = read("replacement,age\ntotal,71\npartial,58\npartial,64\ntotal,69\n")
    assert table["age"].tolist() == [71, 58, 64, 69]


def test_row_names_need_no_header(read):
    for content in (",a,b\nx,1,2\ny,3,4\n", "a,b\nx,1,2\ny,3,4\n"):
        assert read(content).to_dict("list") == {"column_1": ["x", "y"], "a": [1, 3], "b": [2, 4]}


def test_other_scripts_survive_a_legacy_encoding(read):
    words = ["здоровый человек", "больной пациент", "повторное обследование"]
    content = "номер,состояние\n" + "".join(f"{n},{word}\n" for n, word in enumerate(words))
    assert read(content.encode("cp1251"))["состояние"].tolist() == words


@pytest.mark.parametrize(
    ("content", "message", "options", "first"),
    [
        ("a;b\n1,234;x\n5,678;y\n", "1.234.*decimal=comma", {"decimal": "comma"}, 1.234),
        ("a;b\n1.234;x\n5.678;y\n", "1234.*decimal=point", {"decimal": "comma"}, 1234),
        ("1,2\n3,4\n", "no header.*header_row=N", {"header_row": 0}, 1),
        ("a,b\n1,x\nsoon,y\n3,z\n", "'soon' in row 3.*missing=", {"missing": ["soon"]}, 1),
        (
            "a,b\n01/02/2024,x\n03/04/2024,y\n",
            "day_first=true",
            {"day_first": True},
            pd.Timestamp("2024-02-01"),
        ),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(read, content, message, options, first):
    with pytest.raises(DataError, match=message):
        read(content)
    assert read(content, **options).iloc[0, 0] == first


@pytest.mark.parametrize(("other", "first"), [("0,5", 1.234), ("0.5", 1234)])
def test_other_columns_settle_the_decimal_mark(read, other, first):
    assert read(f"a;b\n1,234;{other}\n5,678;2\n").iloc[0, 0] == first


def test_a_number_can_mark_a_gap(read):
    assert read("a,b\n-999.0,1\n2,-999\n3,4\n", missing=["-999"]).isna().sum().tolist() == [1, 1]


def test_levels_that_mix_numbers_and_words_are_text(read):
    assert read("a,b\n" + "1,0\n2,0\n3,0\nmore,0\n" * 2).a.tolist()[2:4] == ["3", "more"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows of data"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "row 3 has 2 fields"),
        ("a,b\n1,x\n2,y,z\n3,x\n", "row 3 has 3 fields"),
        ('a,b\n1,x\n2,"y\n3,z\n', "quotation marks in row 3"),
        ("a;b\n1.5;x\n2,5;y\n3.5;z\n", "'2,5' in row 3"),
        (bytes(range(256)), "not CSV"),
        (b"PK\x03\x04 damaged", "workbook"),
        (WANTED.to_parquet()[:-9], "Parquet"),
    ],
)
def test_a_broken_file_is_explained(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


@pytest.mark.parametrize("option", ["separator", "decimal", "encoding", "header_row", "day_first"])
def test_a_bad_option_is_named(read, option):
    with pytest.raises(ConfigError, match=f"{option}=nonsense must be"):
        read(CLEAN, **{option: "nonsense"})


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(DataError, match="limit is 100 MB"):
        read_table(tmp_path / "large.csv")


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 8)
    for content in (CLEAN, WANTED.to_parquet()):
        with pytest.raises(DataError, match="limit is 8"):
            read(content)


@pytest.mark.parametrize(
    "form", ["{}k", "{} k", "${}k", "{}K", "{}M", "${}m", "{} million", "{}k€"]
)
def test_thousands_and_millions_are_no_units(read, form):
    def column(count):
        return "a,b\n" + "".join(f"{form.format(n + 5)},x\n" for n in range(count))

    assert read(column(2)).a.tolist() == [form.format(5), form.format(6)]
    with pytest.raises(DataError, match=r"in row 2, which may stand for thousands"):
        read(column(20) + "800,x\n")


@pytest.mark.parametrize("cell", ["5 K", "5m", "5 M", "5kg", "5 km", "$5"])
def test_a_unit_that_resembles_them_is_one(read, cell):
    assert read(f"a,b\n{cell},x\n{cell},y\n").a.tolist() == [5, 5]


def test_an_option_for_another_format_is_pointed_out(read):
    (note,) = read("a,b\n1,2\n", sheet="First").attrs["notes"]
    assert "sheet=First has no effect" in note
