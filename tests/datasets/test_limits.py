import io
import tracemalloc
import zipfile

import pytest
from data_files import read, refused
from spreadsheets import xls, xlsx

from labkit.datasets import matching
from labkit.datasets.loading import load
from labkit.datasets.reader import table_file
from labkit.datasets.reader.columns import DoubtError
from labkit.messages import LabError

ROWS = [["a", "class"], [1.5, "p"], [2.5, "q"]]


def with_sheet(change):
    """A workbook whose sheet's XML is the chunks that `change` makes of it."""
    original, file = zipfile.ZipFile(io.BytesIO(xlsx(ROWS))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as changed:
        for name in original.namelist():
            with changed.open(name, "w") as part:
                content = original.read(name)
                part.writelines(change(content) if "sheet1" in name else [content])
    return file.getvalue()


def with_stray_cell(column, row):
    stray = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row></sheetData>'.encode()
    return with_sheet(lambda xml: [xml.replace(b"</sheetData>", stray)])


@pytest.mark.slow
def test_200_000_rows_load_and_one_more_is_refused():
    content = b"1.5,p\n2.5,q\n" * 100_000
    assert len(read(content, "own.csv")) == 200_000
    with refused("reader.too_large", rows=200_000):
        read(content + b"3.5,q", "own.csv")


@pytest.mark.parametrize(
    ("line", "count"),
    [(b"12,p\n", 2_000_000), (b"12,", 4_000_000), (b"12," * 1000 + b"p\n", 5100)],
    ids=["rows", "columns", "cells"],
)
def test_too_much_text_is_refused_before_it_is_split_into_cells(line, count):
    content = line * count
    tracemalloc.start()
    with pytest.raises(LabError) as raised:
        read(content, "own.csv")
    assert raised.value.key == "reader.too_large"
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 6 * len(content)


def test_a_question_about_a_wide_table_does_not_compare_every_name_with_every_other(monkeypatch):
    compared = []
    monkeypatch.setattr(matching, "folded", lambda name: compared.append(name) or name)
    rows = [["trial", *(f"band{j}" for j in range(300)), "class"]]
    rows += [[str(i), *[f"{i}.5"] * 300, "pq"[i % 2]] for i in range(1, 7)]
    with pytest.raises(DoubtError) as doubt:
        read("\n".join(map(",".join, rows)).encode(), "own.csv")
    assert [len(choice["features"]) for choice in doubt.value.choices] == [300, 301]
    assert len(compared) < 3000


def test_a_file_over_50_mb_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_000)
    with refused("reader.too_large", megabytes=50):
        load(tmp_path / "huge.csv")


def test_text_features_that_would_code_to_too_many_cells_are_refused():
    content = "".join(f"w{i % 200},{i % 2}\n" for i in range(30_000)).encode()
    with pytest.raises(LabError) as raised:
        read(content, "own.csv", label=1)
    assert raised.value.key == "reader.too_large"


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_sheet(lambda xml: [xml, *[b" " * 1_000_000] * 310]),
        lambda: with_stray_cell("ALL", 6_000),
        lambda: with_stray_cell("CV", 600_000),
    ],
    ids=["unpacks to 310 MB", "6 million cells", "2 GB of cells"],
)
def test_a_small_workbook_that_holds_a_huge_sheet_is_refused(make):
    with pytest.raises(LabError) as raised:
        read(make(), "own.xlsx")
    assert raised.value.key == "reader.too_large"


def test_a_cell_in_excels_last_corner_does_not_end_the_kernel():
    with pytest.raises(LabError) as raised:
        read(with_stray_cell("XFD", 1_048_576), "own.xlsx")
    assert raised.value.key in ("reader.bad_workbook", "reader.too_large")


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_stray_cell("CV", 40_000),
        lambda: xls([*ROWS, *[[]] * 40_000, [None] * 99 + [1]]),
    ],
    ids=["xlsx", "xls"],
)
def test_the_cap_on_memory_stops_a_workbook_that_is_within_every_other_limit(make, monkeypatch):
    monkeypatch.setattr(table_file, "WORKBOOK_MEMORY", 60_000_000)
    assert len(read(xlsx(ROWS), "own.xlsx")) == 2
    with pytest.raises(LabError) as raised:
        table_file.read_grids(make(), "own")
    assert raised.value.key == "reader.too_large"


def test_a_sheet_that_only_claims_to_be_huge_loads():
    claim = b'<dimension ref="A1:XFD1048576"/><sheetData>'
    assert len(read(with_sheet(lambda xml: [xml.replace(b"<sheetData>", claim)]), "own.xlsx")) == 2
