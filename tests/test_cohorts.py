"""Cohorts as people type them give the classes and features that they meant."""

import json

import numpy as np
import pandas as pd
import pytest

from cohorts import Studies, counts, signal, table


def labelled(**rows):
    labels = [label for label, count in rows.items() for _ in range(count)]
    return signal(len(labels)).assign(label=labels)


@pytest.mark.parametrize(
    ("rows", "options", "classes"),
    [
        ({"Yes": 30, "Y": 5, "1": 2, "No": 20, "n": 3}, (), {"No": 23, "Yes": 37}),
        ({"Yes": 30, "Y": 5, "No": 20}, ("--positive", "y"), {"No": 20, "Yes": 35}),
        ({"N+": 10, "N-": 20}, (), {"N-": 20, "N+": 10}),
        ({"N": 20, "T": 10, "F": 6}, (), {"F": 6, "N": 20, "T": 10}),
        ({"Positive": 30, "Negative": 10}, (), {"Negative": 10, "Positive": 30}),
        ({"carrier": 30, "non-carrier": 10}, (), {"non-carrier": 10, "carrier": 30}),
        (
            {"trait": 9, "clear": 20, "Unknown": 7, "not done": 2},
            ("--positive", "trait"),
            {"clear": 20, "trait": 9},
        ),
        ({"Unknown": 7, "known": 20}, ("--positive", "unknown"), {"known": 20, "Unknown": 7}),
    ],
)
def test_labels_become_the_classes_that_they_mean(describe, rows, options, classes):
    found = describe(labelled(**rows), *options)["cohort"]["classes"]
    assert [(label["label"], label["rows"]) for label in found] == list(classes.items())


def test_columns_become_the_variables_that_they_mean(describe):
    frame, rng = signal(90), np.random.default_rng(0)
    frame["Age (months)"] = rng.integers(12, 60, 90)
    frame["Visit date"] = rng.integers(45_000, 45_050, 90)
    frame["nodes"] = ["N+", "N-", "N-"] * 30
    frame["bmi"] = [999, -99, *rng.normal(26, 4, 88).round(1)]
    frame["saturation"] = [99, *rng.integers(88, 99, 89)]
    for name in ("troponin", "ferritin"):
        frame[name] = ["not done"] * 40 + list(rng.uniform(20, 90, 50).round(1))
    found = {variable["label"].lower(): variable for variable in describe(frame)["variables"]}
    assert list(found)[3:] == ["age", "nodes", "bmi", "saturation", "troponin", "ferritin"]
    assert found["age"]["overall"]["mean"] == pytest.approx(frame["Age (months)"].mean() / 12, abs=0.01)
    assert [level["rows"] for level in found["nodes"]["levels"]] == [30, 60]
    assert found["bmi"]["overall"]["mean"] == pytest.approx(frame.bmi[2:].mean())
    assert [found[name]["missing"] for name in ("bmi", "saturation", "troponin", "ferritin")] == [
        2,
        0,
        40,
        40,
    ]


def test_a_code_for_missing_is_missing_in_new_rows_too(hemalens, tmp_path):
    frame = signal(200)
    frame.loc[:9, "x0"] = 999
    model = Studies(hemalens, tmp_path)(frame, "--models", "logistic").out / "model.json"
    scored = table(hemalens("predict", model, "-", stdin="x0,x1,x2\n999,0,0\n,0,0\n"))
    assert scored.probability[0] == scored.probability[1]
    assert '"999"' in scored.warnings[0]


def test_two_columns_of_one_name_are_the_cause(hemalens, tmp_path):
    frame = pd.concat([signal(50), signal(50, seed=1).x0], axis=1)
    assert '2 columns are named "x0"' in Studies(hemalens, tmp_path)(frame, ok=False).stderr


def test_a_cohort_is_the_same_in_every_format(hemalens, tmp_path):
    rng, frame = np.random.default_rng(30), counts(160, seed=3)
    frame = frame.assign(
        marker=rng.uniform(1, 9, 160).round(3),
        dose=np.where(rng.random(160) < 0.1, np.nan, rng.integers(0, 40, 160)),
        ticket=np.where(np.arange(160) == 7, np.nan, np.arange(160) + 5000),
        ward=rng.choice(["East", "North", "South"], 160),
        stage=rng.choice(np.array(["1", "2", "2b", "3a"]), 160),
        smoker=rng.random(160) < 0.4,
        age=rng.integers(18, 70, 160),
        sex=rng.choice(["F", "M"], 160),
    )
    frame.loc[3, "dose"] = 999
    frame = pd.concat([frame, frame[:6]], ignore_index=True)
    writers = {
        "points.csv": lambda path: frame.to_csv(path, index=False),
        "commas.csv": lambda path: frame.to_csv(path, index=False, sep=";", decimal=","),
        "cohort.xlsx": lambda path: frame.to_excel(path, index=False),
        "cohort.parquet": lambda path: frame.to_parquet(path),
    }
    found = []
    for name, write in writers.items():
        path, out = tmp_path / name, tmp_path / name.replace(".", "-")
        write(path)
        hemalens("study", path, "--target", "label", "--models", "logistic", "--repeats", 1, "-o", out)
        hemalens("describe", path, "--target", "label", "-o", out / "description.json")
        description = json.loads((out / "description.json").read_text(encoding="utf-8"))
        del description["cohort"]["source"]
        [code] = description["cohort"]["flaws"]
        assert float(code.pop("values")[0].replace(",", ".")) == 999
        scored = table(hemalens("predict", out / "model.json", path))
        found.append((description, (out / "model.json").read_bytes(), list(scored.probability)))
    assert found[1:] == [found[0]] * 3
    assert found[0][0]["quality"]["duplicates"]["count"] == 6
    assert {"name": "ticket", "reason": "an identifier"} in found[0][0]["cohort"]["columns_left_out"]


def test_a_stored_number_is_never_taken_for_thousands(hemalens, tmp_path):
    frame = signal(60).assign(marker=[1.234, 2.345, 3.456] * 20, typed=["1,5", "2,5", "4,5", "0,5"] * 15)
    frame.to_parquet(tmp_path / "cohort.parquet")
    hemalens("describe", tmp_path / "cohort.parquet", "--target", "label", "-o", tmp_path / "described.json")
    variables = json.loads((tmp_path / "described.json").read_text(encoding="utf-8"))["variables"]
    medians = {variable["name"]: variable["overall"]["median"] for variable in variables}
    assert (medians["marker"], medians["typed"]) == (2.345, 2.0)


def test_an_age_can_come_from_dates_of_birth(hemalens, tmp_path):
    frame, study = signal(120), Studies(hemalens, tmp_path)
    frame["age"] = (40 + 8 * frame.x0).round().astype(int)
    options = ("--models", "logistic", "--features", "age,x1")
    stated = study(frame, *options).read("model.json")
    born = frame.assign(dob=(2026 - frame.pop("age")).astype(str) + "-05-20", collected_at="2026-05-20")
    assert study(born, *options).read("model.json") == stated
