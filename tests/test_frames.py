"""Typed tables: frames, Parquet and Arrow, on their way in and out."""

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
