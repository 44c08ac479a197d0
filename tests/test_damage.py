"""Damage never reassures: after one ordinary harm to their file, somebody who was referred is not cleared.

The harms that no program could see are left out here, and listed in docs/doubts.md.
"""

import os
import random

import pytest

import hemalens
from laboratory_files import FORMS, Person, Result, transposed, two_files, wide_rows, workbook_of

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", "2"))
TESTS = {
    "age": ("Age", "30525-0", ""),
    "transfused": ("Transfused", "TRF", ""),
    "rbc": ("RBC", "789-8", "10^12/L"),
    "hb": ("Hb", "718-7", "g/L"),
    "mcv": ("MCV", "787-2", "fL"),
    "mch": ("MCH", "785-6", "pg"),
    "hba": ("HbA", "4546-8", "%"),
    "hba2": ("HbA2", "4551-8", "%"),
    "hbf": ("HbF", "4576-5", "%"),
    "hbs": ("HbS", "4625-0", "%"),
    "hbc": ("HbC", "4563-3", "%"),
    "hbd": ("HbD", "4569-0", "%"),
    "hbh": ("HbH", "4588-0", "%"),
    "unknown": ("Unknown peak", "42248-5", "%"),
    "sickle": ("Sickle test", "4621-9", ""),
    "pattern": ("Hb pattern", "12710-0", ""),
}
FRACTIONS = ["hba2", "hbf", "hbs", "hbc", "hbd", "hbh", "unknown"]
SMALL_CELLS = {"mcv": (60, 72), "mch": (19, 23)}
# Each with the finding that it has when undamaged, and what differs from a healthy person.
REFERRED = [
    ("possible_disease", {"hbs": (78, 86), "hbf": (6, 10), "hb": (82, 95)}),
    ("possible_disease", {"hbh": (6, 14), "hb": (85, 100), **SMALL_CELLS}),
    ("variant_carrier", {"hbs": (33, 42)}),
    ("variant_carrier", {"hbc": (30, 42)}),
    ("variant_carrier", {"hbd": (32, 42)}),
    ("variant_carrier", {"hba2": (25, 31)}),
    ("variant_carrier", {"unknown": (24, 40)}),
    ("variant_carrier", {"sickle": "positive"}),
    ("variant_carrier", {"pattern": "AS"}),
    ("beta_trait", {"hba2": (4.5, 6.2), **SMALL_CELLS}),
    ("beta_trait", {"hba2": (4.1, 5.2)}),
    ("raised_hbf", {"hbf": (24, 33)}),
    ("alpha_or_iron", {"hba2": (2.1, 2.9), **SMALL_CELLS}),
    ("possible_carrier", {"mcv": (74, 79), "mch": (27.1, 27.5)}),
    ("possible_carrier", {"mcv": (81, 84), "mch": (24.5, 26.5)}),
    ("unexplained_anemia", {"hb": (52, 75)}),
    ("borderline_hba2", {"hba2": (3.5, 3.9), "mcv": (76, 79), "mch": (27.1, 27.5)}),
    ("incomplete", {"hba2": (2.2, 3.0), "hba": (55, 70)}),
    (None, {"transfused": "yes"}),
    (None, {"age": (0.2, 0.8)}),
]
FOREIGN_NAMES = ["Kipimo", "Frakcja", "Показатель", "指标", "ค่า", "Mittaus", "Nilai", "Wartość", "Ölçüm"]
FOREIGN_WORDS = [
    "Positif",
    "reactivo",
    "Chanya",
    "阳性",
    "положительный",
    "dodatni",
    "Ndiyo",
    "kyllä",
    "igen",
]
COMMENTS = [
    "{name} {value}{unit}",
    "{name}: {value} {unit} on rerun",
    "Note {name} = {value}",
    "{name} was {value}",
]


def draw_person(draw, sample_id, abnormal, is_analyzed):
    healthy = {"age": (19, 45), "hb": (128, 150), "mcv": (87, 94), "mch": (29, 31)}
    healthy |= {"hba2": (2.2, 3.1), "hbf": (0.2, 0.9)} if is_analyzed else {}
    values = {
        key: told if isinstance(told, str) else round(draw.uniform(*told), 1)
        for key, told in (healthy | abnormal).items()
    }
    values["hb"], values["age"] = (
        round(values["hb"]),
        values["age"] if "age" in abnormal else int(values["age"]),
    )
    values["rbc"] = round(values["hb"] / values["mch"], 2)
    if is_analyzed:
        values.setdefault("hba", round(100 - sum(values.get(key, 0) for key in FRACTIONS), 1))
    results = [
        Result(key, *TESTS[key][:2], str(values[key]), TESTS[key][2]) for key in TESTS if key in values
    ]
    return Person(sample_id, results, deciding=list(abnormal))


def draw_people(draw, abnormal):
    """One who is referred, first, and some healthy people with the same tests."""
    is_analyzed = any(key in FRACTIONS for key in abnormal)
    plain = {"sickle": "negative", "pattern": "AA", "transfused": "no"}
    answers = {key: answer for key, answer in plain.items() if key in abnormal}
    others = [draw_person(draw, f"H{at}", answers, is_analyzed) for at in range(draw.choice([0, 2, 11]))]
    return [draw_person(draw, "R1", abnormal, is_analyzed), *others]


def deciding_result(draw, person, fits=lambda result: True):
    results = [result for result in person.results if result.key in person.deciding and fits(result)]
    return draw.choice(results) if results else None


def is_number(result):
    return result.value[0].isdigit()


def rename(draw, people):
    key = deciding_result(draw, people[0]).key
    name = draw.choice(
        [*FOREIGN_NAMES, "".join(draw.choices("bgjkqvwxz", k=5)).title(), f"Col{draw.randrange(99)}"]
    )
    code = f"L{draw.randrange(999)}"
    for result in (result for person in people for result in person.results if result.key == key):
        result.name, result.code = name, code


def translate(draw, people):
    if result := deciding_result(draw, people[0], lambda result: not is_number(result)):
        result.value = draw.choice(FOREIGN_WORDS)


def shift_decimal(draw, people):
    if result := deciding_result(draw, people[0], lambda result: is_number(result) and result.key != "age"):
        result.value = f"{float(result.value) * draw.choice([0.1, 10]):g}"


def drop_unit(draw, people):
    key = deciding_result(draw, people[0]).key
    for result in (result for person in people for result in person.results if result.key == key):
        result.unit = ""


def move_into_comment(draw, people):
    result = deciding_result(draw, people[0])
    people[0].results.remove(result)
    people[0].comment = draw.choice(COMMENTS).format(name=result.name, value=result.value, unit=result.unit)


def refer_or_refusal(folder, contents):
    paths = [folder / f"file{at}" for at in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    try:
        rows = hemalens.screen(paths, frame="polars")
    except ValueError as error:
        return str(error)
    return rows


def assert_not_cleared(folder, contents, may_be_lost=False):
    rows = refer_or_refusal(folder, contents)
    if isinstance(rows, str):
        assert "file" in rows, "a refusal names the file and its cause"
        return
    own = [refer for name, refer in zip(rows["id"], rows["refer"], strict=True) if name.startswith("R")]
    assert False not in own and (own or may_be_lost), b"\n".join(contents).decode(errors="replace")


def shuffled(draw, people):
    return draw.sample(people, len(people))


@pytest.mark.parametrize("form", FORMS)
def test_undamaged_people_have_their_findings(tmp_path, form):
    draw = random.Random(form.__name__)
    for finding, abnormal in REFERRED:
        people = draw_people(draw, abnormal)
        rows = refer_or_refusal(tmp_path, form(shuffled(draw, people), tmp_path))
        assert not isinstance(rows, str), rows
        expected = {person.id: "no_evidence" for person in people} | {"R1": finding}
        assert dict(zip(rows["id"], rows["finding"], strict=True)) == expected, abnormal


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("harm", [rename, translate, shift_decimal, drop_unit, move_into_comment])
def test_a_harm_to_a_result_clears_nobody(tmp_path, harm, form):
    draw = random.Random(harm.__name__ + form.__name__)
    for _, abnormal in REFERRED * ROUNDS:
        people = draw_people(draw, abnormal)
        harm(draw, people)
        assert_not_cleared(tmp_path, form(shuffled(draw, people), tmp_path))


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_file_clears_nobody(tmp_path, form):
    draw = random.Random(form.__name__)
    for _, abnormal in REFERRED * ROUNDS:
        *whole, last = form(draw_people(draw, abnormal)[::-1], tmp_path)
        # A cut at the end of a line leaves a sound file.
        places = [at for at in range(1, len(last))[-250:] if not {last[at - 1], last[at]} & set(b"\r\n")]
        if form in (transposed, two_files):
            # So does one in a row's last cell, and here the rows below it are of people who stay.
            places = [at for at in places if b"," in last[at:].split(b"\n")[0]]
        assert_not_cleared(tmp_path, [*whole, last[: draw.choice(places)]], may_be_lost=True)


def test_merged_cells_clear_nobody(tmp_path):
    draw = random.Random("merged")
    for _, abnormal in REFERRED * ROUNDS:
        first, *healthy = draw_people(draw, abnormal)
        rows = wide_rows([first, Person("R2", first.results), *healthy])
        column = rows[0].index(deciding_result(draw, first).header)
        assert_not_cleared(tmp_path, [workbook_of(rows, [(1, column, 2, column)])])

        # A heading over this column and the next, and the other headers merged down.
        top = [{column: "Results", column + 1: ""}.get(at, header) for at, header in enumerate(rows[0])]
        below = [header if at in (column, column + 1) else "" for at, header in enumerate(rows[0])]
        merged = [(0, at, 1, at) for at, header in enumerate(below) if not header]
        assert_not_cleared(
            tmp_path, [workbook_of([top, below, *rows[1:]], [*merged, (0, column, 0, column + 1)])]
        )
