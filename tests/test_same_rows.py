"""The same people give the same rows, in any form of table and through any interface."""

import csv
import gzip
import json
import random
import zipfile
from datetime import date, timedelta

import openpyxl
import pandas as pd
import polars as pl
import pytest

import hemalens as package
from interfaces import post, records, rows_everywhere
from statistical import WRITERS

SEEDS = [1, 2, 3]


class Draw(random.Random):
    def number(self, low, high, missing=0.1):
        """With up to three decimals, since 5.125 and 5,125 could be taken for thousands."""
        return None if self.random() < missing else round(self.uniform(low, high), self.choice([1, 2, 3, 3]))

    def bounded(self, bound, low, high):
        return bound if self.random() < 0.15 else self.number(low, high, missing=0.3)

    def day(self):
        return None if self.random() < 0.1 else date(2024, 1, 1) + timedelta(self.randrange(700))


def person(draw, number):
    is_carrier = draw.random() < 0.4
    rbc, mcv = draw.number(4.2, 6.3, 0), draw.number(*((58, 78) if is_carrier else (76, 97)), 0)
    return {
        "id": f"{number + 1:05}",
        "couple": f"{number // 2 + 1:03}",
        "date": draw.day(),
        "sex": draw.choice(["F", "M", None]),
        "age": draw.randrange(18, 60),
        "rbc": rbc,
        "hb": draw.number(rbc * mcv * 0.031, rbc * mcv * 0.034, 0.05),
        "mcv": mcv,
        "hba2": draw.number(*((3.2, 6.5) if is_carrier else (2, 3.4)), 0.3),
        "hbf": draw.bounded("<1", 0.2, 6),
        "hbs": draw.number(28, 42, 0.9),
        "ferritin": draw.bounded("<5", 6, 200),
        "dose": draw.number(*((1, 3) if is_carrier else (2, 4)), 0.05),
        "clinic": draw.choice(["north", "south", "east" if is_carrier else "west"]),
        "label": "carrier" if is_carrier != (draw.random() < 0.1) else "normal",
    }


def workup(draw, number):
    return {
        "id": f"{number // 2 + 1:05}",
        "collected_at": draw.day(),
        "vte": draw.choice(["yes", "no", None]),
        "anticoagulant": draw.choice(["none", "none", "warfarin", None]),
        "lupus_anticoagulant": draw.choice(["positive", "negative", None]),
        "acl_igg": draw.bounded("<5", 2, 120),
        "b2gp1_igm": draw.bounded(">150", 2, 120),
        "apc_ratio": draw.number(1.2, 3.5),
        "antithrombin": draw.number(40, 120),
        "protein_c": draw.bounded("<10", 30, 130),
    }


def every_form(people, folder):
    """Files and frames. Where a column must have one type, one with bounds is text."""
    headers = list(people[0])
    for name, delimiter, mark in [("point.csv", ",", "."), ("comma.csv", ";", ",")]:
        with (folder / name).open("w", newline="") as file:
            cells = ([str(v).replace(".", mark) if v is not None else "" for v in p.values()] for p in people)
            csv.writer(file, delimiter=delimiter).writerows([headers, *cells])
    book = openpyxl.Workbook()
    for row in [headers, *(list(each.values()) for each in people)]:
        book.active.append(row)
    book.save(folder / "book.xlsx")
    typed = pl.DataFrame([pl.Series(name, [each[name] for each in people], strict=False) for name in headers])
    typed.write_parquet(folder / "rows.parquet")
    typed.write_ipc(folder / "rows.arrow")
    (folder / "comma.csv.gz").write_bytes(gzip.compress((folder / "comma.csv").read_bytes()))
    with zipfile.ZipFile(folder / "book.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "book.xlsx", "book.xlsx")
    (folder / "page.xls").write_text(pd.DataFrame(people, dtype=object).fillna("").to_html(index=False))
    packages = ["packed.sav", "zsav", "dta", "xpt", "sas7bdat"]
    for ending in packages:
        WRITERS[ending](typed, folder / f"rows.{ending}")
    names = ["point.csv", "comma.csv", "book.xlsx", "comma.csv.gz", "book.zip", "page.xls"]
    names += [f"rows.{ending}" for ending in ["parquet", "arrow", *packages]]
    return [folder / name for name in names], [pd.DataFrame(people), typed]


def drawn(make, seed, count):
    draw = Draw(seed)
    return [make(draw, number) for number in range(count)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("job", ["screen", "convert", "couple", "thrombophilia"])
def test_every_form_gives_the_same_rows_everywhere(hemalens, server, tmp_path, job, seed):
    people = drawn(workup if job == "thrombophilia" else person, seed, 60)
    files, frames = every_form(people, tmp_path)
    expected = rows_everywhere(hemalens, server, job, files[0])
    key = "couple" if job == "couple" else "id"
    assert {row[key] for row in expected} == {each[key] for each in people}
    if job in ("screen", "convert"):
        assert [row["mcv"] for row in expected] == [each["mcv"] for each in people]
    for file in files[1:]:
        assert rows_everywhere(hemalens, server, job, file) == expected, file.name
    for frame in frames:
        assert records(getattr(package, job)(frame)) == expected, type(frame)


@pytest.mark.parametrize("seed", SEEDS)
def test_predict_and_screen_give_the_same_probabilities(hemalens, server, tmp_path, seed):
    features, path = ["rbc", "hb", "mcv", "dose", "clinic"], tmp_path / "model.json"
    cohort = pd.DataFrame(drawn(person, seed + 100, 200))
    model = package.study(cohort, "label", features=features, models="logistic", folds=3).model
    assert sorted(model.features) == sorted(features)
    model.save(path)
    files, frames = every_form(drawn(person, seed, 60), tmp_path)
    expected = records(model.predict(files[0]))
    for data in [*files, *frames]:
        assert records(model.predict(data)) == expected
    for file in files:
        assert json.loads(hemalens("predict", path, file, "--format", "json").stdout) == expected
        assert json.loads(post(server, "predict", [("file", file), ("model", path)]).body) == expected

    screened = [rows_everywhere(hemalens, server, "screen", file, model=path) for file in files]
    for rows in screened + [records(package.screen(frame, model=model)) for frame in frames]:
        # Screening withholds the score of a sample that it cannot screen.
        pairs = [
            (ours["p_trait"], theirs["probability"]) for ours, theirs in zip(rows, expected, strict=True)
        ]
        scored = [(ours, theirs) for ours, theirs in pairs if ours is not None]
        assert len(scored) > 50
        assert [ours for ours, _ in scored] == [max(1e-6, min(round(p, 6), 0.999999)) for _, p in scored]
