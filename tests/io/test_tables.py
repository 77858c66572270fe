import csv
import datetime as dt
import gzip
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinegrade.core.errors import UsageError
from kinegrade.io import tables, xlsx
from kinegrade.io.cells import parse_number
from kinegrade.io.tables import read_table, table_kind, write_table

PLAIN = "id,time_s\n007,1.5\nNA,\nZoë,1234.25\n"


def read(path, content=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, ["id", "time_s"], ["time_s"])


def assert_plain(table):
    assert list(table.id) == ["007", "NA", "Zoë"]
    np.testing.assert_array_equal(table.time_s, [1.5, np.nan, 1234.25])
    assert sorted(table) == ["id", "time_s"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


FORMS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'id,time_s\n007,"1,5"\nNA,\nZoë,"1.234,25"',
    "thousands": PLAIN.replace("1234.25", '"1,234.25"'),
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "typed": " ID , Time (s) \n 007 , 1.5 \nNA, n/a \nZoë\xa0, 1234.25\xa0\n",
    "title": 'Our study, wave 2\n"two\nlines"\n\n' + PLAIN,
    "excel's separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "empty rows": PLAIN.replace("\n", "\n\n,\n  \n"),
    "trailing columns": PLAIN.replace("\n", ",,,\n"),
    "trailing separator under the header": "id,time_s\n007,1.5,\nNA\nZoë,1234.25,\n",
    "row numbers": ",time_s,id\n0,1.5,007\n1,,NA\n2,1234.25,Zoë\n",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("chunk_cells", [5, 1000])
def test_every_ordinary_form_reads_alike(form, chunk_cells, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_CELLS", chunk_cells)
    assert_plain(read(tmp_path / "t.csv", FORMS[form]))
    assert_plain(read(tmp_path / "T.CSV.GZ", gzip.compress(FORMS[form].encode())))


def test_a_workbook_reads_as_it_is_shown(tmp_path):
    rows = [["Our study"], [], ["ID", "time_s"], [7, 1.5], ["NA"], ["Zoë", "1234.25"]]
    book = workbook(notes=[["Read me"]], data=rows)
    book["data"]["A4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    assert_plain(read(tmp_path / "t.xlsx"))
    assert list(read(tmp_path / "t.xlsx").index) == [4, 5, 6]
    assert_plain(read(tmp_path / "t.xlsx.gz", gzip.compress((tmp_path / "t.xlsx").read_bytes())))


def test_times_and_dates_that_excel_converted_come_back_as_typed(tmp_path):
    book = workbook(data=[["id", "time_s"], [dt.time(1, 30)], [dt.datetime(2024, 3, 1)]])
    book["data"]["A2"].number_format = "h:mm"
    book.save(tmp_path / "t.xlsx")
    assert list(read(tmp_path / "t.xlsx").id) == ["1:30", "2024-03-01"]


def test_two_sheets_with_the_table_are_ambiguous(tmp_path):
    workbook(before=[["id", "time_s"]], after=[["id", "time_s"]]).save(tmp_path / "t.xlsx")
    with pytest.raises(UsageError, match="several sheets: before, after"):
        read(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", None, "Cannot read"),
        ("t.csv", "\n\n", "is empty"),
        ("t.csv", "Title\nid,frame\n", "row 2: the header lacks time_s. It has 'id', 'frame'"),
        ("t.csv", "id,time_s,ID\n", "'id' appears twice"),
        ("t.csv", "Title\nid,time_s\n\na,1\nb,soon\n", "row 5: time_s 'soon' is not a number"),
        ("t.csv", "id,time_s\na,TRUE\n", "row 2: time_s 'True' is not a number"),
        ("t.csv", "id;time_s\na;1,234\n", "row 2: time_s '1,234' could mean 1.234 or 1234"),
        ("t.csv", "id;time_s\na;0,5\nb;1.234\n", "row 3: time_s '1.234' could mean 1,234 or 1234"),
        ("t.csv", "id,time_s\na,1\nb,1,5\n", "row 3: it has more cells"),
        ("t.csv", "id,time_s\n" + "a,1\n" * 200 + "b,1,5,6,7\n", "row 202: it has more cells"),
        ("t.csv", 'id,time_s\n"a,1\nb,2\n', "never closed"),
        ("t.csv", PLAIN.encode("cp1252"), "not UTF-8"),
        ("t.csv", PLAIN.encode("utf-16"), "not UTF-8"),
        ("t.csv", "x" * 500_000, "header lacks"),
        ("t.csv", "id,time_s" + "," * 6000, "more than 5,000 columns"),
        ("t.csv.gz", PLAIN, "not gzipped"),
        ("t.csv.gz", gzip.compress(PLAIN.encode())[:-12], "cut short"),
        ("t.csv.gz", gzip.compress(b"id,time_s\n" + b"a,1\n" * 10_000_000), "200 times its size"),
        ("t.xlsx", PLAIN, "not a workbook"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(name, content, message, tmp_path):
    with pytest.raises(UsageError, match=message) as caught:
        read(tmp_path / name, content)
    assert name in str(caught.value)


@pytest.mark.parametrize("row", range(150, 154))
def test_a_long_row_is_found_wherever_a_piece_begins(row, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_CELLS", 12)
    with pytest.raises(UsageError, match=f"row {row}: it has more cells"):
        read(tmp_path / "t.csv", "id,time_s\n" + "a,1\n" * (row - 2) + "b,1,5,6,7\na,1\n")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_size_limits(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, limit, 5)
    with pytest.raises(UsageError, match="Split it"):
        read(tmp_path / "t.csv", PLAIN)


def test_small_workbooks_that_describe_vast_ones_are_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(51_000_000))
    with pytest.raises(UsageError, match="unpacks to more than 50 MB"):
        read(tmp_path / "packed.xlsx")
    monkeypatch.setattr(xlsx, "MAX_CELLS", 1000)
    book = workbook(data=[["id", "time_s"]])
    book["data"]["XFD2"] = 1
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(UsageError, match="more than 1,000 cells"):
        read(tmp_path / "sparse.xlsx")


@given(st.floats(-1e9, 1e9), st.sampled_from(["", ",", " ", "'"]), st.booleans())
def test_numbers_read_in_any_locale(value, thousands, decimal_comma):
    text = f"{value:,.2f}".replace(",", thousands)
    assert parse_number(text.translate(str.maketrans(".,", ",.")) if decimal_comma else text) == round(
        value, 2
    )


@given(st.text('ab1.,;\t"\n\r\0 -', max_size=40))
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, body):
    try:
        assert read(tmp_path_factory.getbasetemp() / "fuzz.csv", "id,time_s\n" + body).time_s.dtype == float
    except UsageError as error:
        assert "fuzz.csv" in str(error)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Title\nTime_s;Point;X;Y\n", "keypoints"),
        ("frame,point,x,y\n", "keypoints"),
        ("recording,subject,path\n", "cohort"),
        ("recording,subject,status,tap_count\n", None),
        ("", None),
    ],
)
def test_table_kind(text, kind, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    assert table_kind(tmp_path / "t.csv") == kind


def test_written_text_cannot_run_as_a_formula(tmp_path):
    texts = ["=1+1", " @SUM(A1)", "-2+3", Path("+a.mp4"), "a\r=1", "-1.5", None]
    write_table(
        pd.DataFrame({"=name": texts, "count": range(-1, 6), "rate": [0.5] * 6 + [None]}), tmp_path / "t"
    )
    with (tmp_path / "t").open(newline="") as file:
        names, counts, rates = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", "'=1+1", "' @SUM(A1)", "'-2+3", "'+a.mp4", "a\n=1", "-1.5", "")
    assert (counts[1], rates[1], rates[-1]) == ("-1", "0.5", "")
