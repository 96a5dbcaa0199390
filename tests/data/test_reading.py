import numpy as np
import pandas as pd
import pytest

from simloss.data import limits
from simloss.data.reading import read_table, read_text_table
from simloss.errors import ConfigError, DataError, SimlossError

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
    with pytest.raises(DataError, match=r"Data, Old.*--sheet=NAME"):
        read_table(path, prefix="--")
    assert_wanted(read_table(path, sheet="data"))
    assert_wanted(read_table(path, expect=["Kind"]))
    assert read_table(path, sheet="Data").index.tolist() == [4, 5, 6]


def test_what_was_skipped_is_noted(read):
    about = read(SAVED_AS["titles"]).attrs
    assert "row 1, 2" in about["notes"][0]
    assert about["title"] == "Drinks by size Exported 2024"
    assert read(CLEAN + "Lower is better\n").attrs["footer"] == "Lower is better"


def test_a_category_called_total_keeps_its_last_row(read):
    table = read("replacement,age\ntotal,71\npartial,58\npartial,64\ntotal,69\n")
    assert table["age"].tolist() == [71, 58, 64, 69]


def test_row_names_need_no_header(read):
    table = read(",a,b\nx,1,2\ny,3,4\n")
    assert table.to_dict("list") == {"column_1": ["x", "y"], "a": [1, 3], "b": [2, 4]}


def test_another_encoding_can_be_named(read):
    words = ["здоровый человек", "больной пациент", "повторное обследование"]
    content = "номер,состояние\n" + "".join(f"{n},{word}\n" for n, word in enumerate(words))
    assert read(content.encode("cp1251"), encoding="cp1251")["состояние"].tolist() == words
    with pytest.raises(DataError, match="encoding utf-8"):
        read(content.encode("cp1251"), encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "message", "options", "first"),
    [
        ("a;b\n1,234;x\n5,678;y\n", "'1,234' in row 2.*decimal=comma", {"decimal": "comma"}, 1.234),
        ("a;b\n1.234;x\n5.678;y\n", "'1.234' in row 2.*decimal=point", {"decimal": "comma"}, 1234),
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
        (CLEAN.replace("kind\n", "kind\ncm,g,\n"), "'cm' in row 2"),
        ("a,b\n5 kg,x\n7 kg,x\n9 lb,y\n", "'9 lb' in row 4"),
        ("a,b\n5k,x\n7k,x\n800,y\n", "'800' in row 4"),
        ("a,b\n2024-01-05,x\n2024-01-06,x\nsoon,y\n", "'soon' in row 4"),
        ("a,b\n13/01/2024,x\n14/01/2024,x\n01/15/2024,y\n", "'01/15/2024' in row 4"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Row 3 does not have 3"),
        ("a,b\n1,x\n2,y,z\n3,x\n", "Row 3 does not have 2"),
        ('a,b\n1,x\n2,"y\n3,z\n', "quotation marks in row 3"),
        ("a;b\n1.5;x\n2,5;y\n3.5;z\n", "'2,5' in row 3"),
        (bytes(range(256)), "not CSV"),
        (b"PK\x03\x04 damaged", "cannot be read"),
        (WANTED.to_parquet()[:-9], "Parquet"),
    ],
)
def test_a_broken_file_is_explained(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


@pytest.mark.parametrize("option", ["separator", "decimal", "encoding", "header_row", "day_first"])
def test_a_bad_option_is_named(read, option):
    with pytest.raises(SimlossError, match=option):
        read(CLEAN, **{option: "nonsense"})


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(DataError, match="limit of 2 GB"):
        read_table(tmp_path / "large.csv")


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 8)
    for content in (CLEAN, WANTED.to_parquet()):
        with pytest.raises(DataError, match="limit of 8"):
            read(content)


@pytest.mark.parametrize(
    ("cell", "number", "unit"),
    [("5 kg", 5, "kg"), ("80%", 80, "%"), ("($1,200.50)", -1200.5, "$"), ("-2,5 €", -2.5, "€")],
)
def test_one_unit_in_every_cell_is_noted(read, cell, number, unit):
    table = read(f"a;b\n{cell};x\n{cell};y\n-;z\n")
    np.testing.assert_array_equal(table.a, [number, number, np.nan])
    assert table.attrs["units"] == {"a": unit}


@pytest.mark.parametrize(
    "form",
    ["%Y/%m/%d", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%Y %I:%M %p", "%d-%b-%y", "%B %d, %Y", "%FT%TZ"],
)
def test_dates_are_read_in_the_usual_spellings(read, form):
    days = pd.date_range("2023-12-25", periods=20)
    assert read(pd.DataFrame({"a": days.strftime(form), "b": 1}).to_csv()).a.tolist() == list(days)


def test_a_workbooks_stored_numbers_have_no_decimal_mark(tmp_path):
    pd.DataFrame({"a": [1.234, "2,5", "n/a"], "b": 0.5}).to_excel(tmp_path / "a.xlsx", index=False)
    table = read_table(tmp_path / "a.xlsx", decimal="comma")
    np.testing.assert_array_equal(table, [[1.234, 0.5], [2.5, 0.5], [np.nan, 0.5]])


def test_an_option_for_another_format_is_refused(read):
    with pytest.raises(ConfigError, match="sheet=First does not apply"):
        read("a,b\n1,2\n", sheet="First")


def test_a_typed_list_stays_text(tmp_path):
    (path := tmp_path / "list.csv").write_text("loss;value;note\nNA;1.10;x\n\nce;2\n")
    assert read_text_table(path).to_dict("index") == {
        2: {"loss": "NA", "value": "1.10", "note": "x"},
        4: {"loss": "ce", "value": "2", "note": ""},
    }
    path.write_text("loss,value\n")
    assert read_text_table(path).to_dict("list") == {"loss": [], "value": []}
