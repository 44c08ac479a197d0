"""Typed tables: frames, Parquet and Arrow, on their way in and out."""

import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

import hemalens as package
from interfaces import records

PEOPLE = {
    "id": ["007", "8", "9"],
    "sex": ["F", "M", None],
    "age": [30, 41, None],
    "rbc": [5.125, 4.8, 4.5],
    "hb": [11.1, 14.5, None],
    "mcv": [64, 88, 82],
    "mch": [21.7, 26.9, 27.0],
}
EXAMPLES = "examples/blood-counts.csv"


@pytest.fixture(scope="module")
def expected():
    rows = records(package.screen(pl.DataFrame(PEOPLE)))
    assert [(row["id"], row["rbc"], row["mch"], row["refer"]) for row in rows] == [
        ("007", 5.125, 21.7, True),
        ("8", 4.8, 26.9, True),
        ("9", 4.5, 27.0, False),
    ]
    return rows


@pytest.mark.parametrize(
    "types",
    [
        {"rbc": "float32", "hb": "Float32", "mch": "float32", "age": "Int8", "mcv": "uint8"},
        dict.fromkeys(PEOPLE, object),
        dict.fromkeys(PEOPLE, "category"),
        dict.fromkeys(PEOPLE, "string"),
        {"hb": "double[pyarrow]", "sex": "string[pyarrow]", "mch": "Sparse[float64]"},
    ],
)
def test_a_pandas_columns_type_changes_nothing(expected, types):
    assert records(package.screen(pd.DataFrame(PEOPLE).astype(types))) == expected


@pytest.mark.parametrize(
    "types",
    [
        {"rbc": pl.Float32, "mch": pl.Float32, "age": pl.UInt8, "mcv": pl.Int128},
        {"rbc": pl.Decimal(6, 3), "mch": pl.Decimal(6, 3), "sex": pl.Enum(["M", "F"]), "id": pl.Categorical},
        {**dict.fromkeys(PEOPLE, pl.String), "id": pl.Binary},
    ],
)
def test_a_polars_columns_type_changes_nothing(expected, types):
    assert records(package.screen(pl.DataFrame(PEOPLE).cast(types))) == expected


def test_chunks_slices_and_columns_that_nothing_reads_change_nothing(expected):
    whole = pl.DataFrame(PEOPLE).with_columns(visits=[1, 2], nothing=None, where=pl.struct("age", x=None))
    assert records(package.screen(pl.concat([whole[:1], whole[1:]], rechunk=False))) == expected
    assert records(package.screen(whole[1:])) == expected[1:]


def test_a_number_among_text_stays_a_number(tmp_path):
    """Beside 4,8 the text 5.125 would be in the thousands."""
    rows = [["id", "rbc", "hb", "mcv"], ["a", 5.125, "11,1", 64], ["b", "4,8", Decimal("14.5"), "88 H"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "mixed.xlsx")
    for data in [tmp_path / "mixed.xlsx", pd.DataFrame(rows[1:], columns=rows[0])]:
        found = package.convert(data, frame="polars").select("rbc", "hb", "mcv").rows()
        assert found == [(5.125, 11.1, 64), (4.8, 14.5, 88)]


@pytest.mark.parametrize("cell", [float("inf"), [4.5], True, date(2026, 1, 2), "see note"])
def test_a_value_that_is_no_result_is_never_a_blank(cell):
    counts = {"mcv": [88.0], "mch": [29.0], "hba2": [2.5], "hbf": [0.5], "hbs": [cell]}
    for frame in [pl.DataFrame(counts), pd.DataFrame(counts)]:
        assert records(package.screen(frame))[0]["refer"] is True


def test_dates_keep_their_day_and_their_zone():
    late = datetime(2026, 3, 1, 20, 30, tzinfo=UTC)
    counts = pl.DataFrame({"mcv": [88.0], "mch": [29.0], "dob": [date(2025, 12, 2)], "collected_at": [late]})
    in_bangkok = counts.with_columns(pl.col("collected_at").dt.convert_time_zone("Asia/Bangkok"))
    for frame in [in_bangkok, in_bangkok.to_pandas()]:
        [row] = records(package.screen(frame))
        assert (row["collected_at"], row["status"]) == ("2026-03-02T03:30:00+07:00", "not_screened")


def test_what_pandas_saves_beside_the_columns_is_read(tmp_path):
    days = pd.PeriodIndex(["2026-03-01", None, None], freq="D")
    frame = pd.DataFrame(PEOPLE).drop(columns=["id", "age"]).set_axis(pd.RangeIndex(2, 5, name="Sample"))
    frame = frame.assign(transfused_on=days, age=pd.to_timedelta([9000, 9000, 99], unit="D"))
    frame.to_parquet(tmp_path / "saved.parquet")
    frame.to_feather(tmp_path / "saved.feather")
    for data in [frame, tmp_path / "saved.parquet", tmp_path / "saved.feather"]:
        found = package.screen(data, frame="polars").select("id", "transfused_on", "status").rows()
        assert found == [
            ("2", "2026-03-01", "screened"),
            ("3", None, "screened"),
            ("4", None, "not_screened"),
        ]
    pq.write_table(pq.read_table(tmp_path / "saved.parquet").slice(1), tmp_path / "cut.parquet")
    with pytest.raises(ValueError, match="index has another number of rows"):
        package.screen(tmp_path / "cut.parquet")


LAID_OUT = {
    "two levels": "Patient,Patient,CBC,CBC,HPLC\nSample,Age,MCV,MCH,Sickling test\nA,30,88,29,positive\n",
    "units": "Sample,Age,Hb,MCV,MCH\n,months,mmol/L,fL,pg\nA,9,8.1,88,29\n",
    "title": "Results of March,,\nSample,MCV,MCH\nA,64,20\n",
    "repeated header": "Sample,MCV,MCH\nA,64,20\nSample,MCV,MCH\nB,88,29\n",
}


@pytest.mark.parametrize("name", LAID_OUT)
def test_a_frame_of_a_laid_out_table_is_read_as_its_file_is(tmp_path, name):
    (tmp_path / "table.csv").write_text(LAID_OUT[name])
    frame = pd.read_csv(tmp_path / "table.csv", header=[0, 1] if name == "two levels" else 0)
    frame.to_parquet(tmp_path / "table.parquet")
    rows = records(package.screen(tmp_path / "table.csv"))
    assert (rows[0]["id"], rows[0]["finding"] != "no_evidence") == ("A", True)
    assert records(package.screen(frame)) == records(package.screen(tmp_path / "table.parquet")) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MCV,MCH,HbA2,HbA2\n88,29,2.5,5.2\n", "both"),
        ("MCV,MCH,HbA2,HbF\n88,29,2.5,0.5\nMCV,MCH,HbF,HbA2\n88,29,0.5,5.2\n", "second table"),
        ("MCV,MCH,HbA2_x,HbA2_y\n88,29,2.5,5.2\n", 'so may "HbA2_y"'),
    ],
)
def test_a_frame_is_refused_where_its_file_is(text, cause):
    for read in [pd.read_csv, pl.read_csv]:
        with pytest.raises(ValueError, match=cause):
            package.screen(read(io.StringIO(text)))


@pytest.mark.parametrize(
    "cells",
    [
        {"gastrectomy": ["Partial", "Total"] * 20, "age": range(30, 70)},
        {"fever": ["fever", "none"] * 20, "cough": ["cough", "cough", "none", "none"] * 10},
        {"first": ["Hb", "MCV"] * 20, "second": ["RBC", "MCH", "MCH", "RBC"] * 10},
    ],
)
def test_no_row_of_a_clean_frame_is_taken_for_a_header_or_a_total(cells):
    frame = pd.DataFrame({**cells, "y": list("aabbb") * 8})
    assert "all of the 40 rows" in str(package.describe(frame, "y").summary)


def test_a_category_is_spelled_as_pandas_writes_it():
    frame = pd.DataFrame(PEOPLE).assign(band=pd.cut([24, 28, 24], [23, 27, 30]))
    assert package.convert(frame, keep="band")["band"].tolist() == ["(23, 27]", "(27, 30]", "(23, 27]"]


def test_a_result_can_be_edited_and_keeps_its_types_when_empty():
    result = package.screen(pd.DataFrame(PEOPLE))
    result.loc[0, ["hb", "p_trait", "finding", "refer"]] = [1.0, 0.5, "checked", False]
    assert result.loc[0, ["hb", "p_trait", "finding", "refer"]].tolist() == [1.0, 0.5, "checked", False]
    full = pl.DataFrame(PEOPLE)
    assert package.screen(full.clear()).schema == package.screen(full).schema


WRITERS = {
    **{
        f"{codec}.parquet": lambda table, path, codec=codec: pq.write_table(table, path, 2, compression=codec)
        for codec in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]
    },
    **{
        f"{codec}.feather": lambda table, path, codec=codec: feather.write_feather(table, path, codec)
        for codec in ["uncompressed", "lz4", "zstd"]
    },
    "polars.arrow": lambda table, path: pl.DataFrame(table).with_columns(nothing=None).write_ipc(path),
    "stream.arrows": lambda table, path: pl.DataFrame(table).write_ipc_stream(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_read_however_it_was_compressed(hemalens, tmp_path, expected, name):
    WRITERS[name](pa.table(PEOPLE), tmp_path / name)
    for source, stdin in [(tmp_path / name, b""), ("-", (tmp_path / name).read_bytes())]:
        assert json.loads(hemalens("screen", source, "--format", "json", stdin=stdin).stdout) == expected


@pytest.mark.parametrize("name", ["snappy.parquet", "uncompressed.feather", "stream.arrows"])
def test_a_damaged_file_is_an_error_and_no_crash(tmp_path, name):
    path, refused = tmp_path / name, 0
    WRITERS[name](pa.table(PEOPLE), path)
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        try:
            package.screen(path, frame="polars")
        except ValueError:
            refused += 1
    assert refused > 100
    path.write_bytes(whole[:-20])
    with pytest.raises(ValueError, match="cannot be read as Parquet or Arrow"):
        package.screen(path)


@pytest.mark.parametrize(
    "command",
    [
        ["screen", EXAMPLES, "--formulas", "--capacity", "2", "--keep", "Couple"],
        ["convert", "tests/snapshots/inputs/messages.hl7"],
        ["couple", EXAMPLES],
        ["couple", "beta", "hb-e"],
        ["thrombophilia", "examples/thrombophilia.csv"],
        ["predict", "crates/advise/models/trait/model.json", EXAMPLES, "--explain", "shap"],
        *(["simulate", cohort, "--rows", "50"] for cohort in ["alpha", "beta", "thrombophilia"]),
    ],
    ids=lambda command: command[0],
)
def test_other_programs_read_the_rows_that_json_has(hemalens, tmp_path, command):
    rows = json.loads(hemalens(*command, "--format", "json").stdout)
    assert rows
    for name, read in [("rows.parquet", pq.read_table), ("rows.arrow", feather.read_table)]:
        hemalens(*command, "-o", tmp_path / name)
        assert read(tmp_path / name).to_pylist() == rows
    assert pl.read_parquet(tmp_path / "rows.parquet").equals(pl.read_ipc(tmp_path / "rows.arrow"))
