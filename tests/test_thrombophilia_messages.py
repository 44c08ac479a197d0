"""`hemalens thrombophilia` on HL7, ASTM and FHIR. The patients are invented."""

import csv
import io
import json
import random

import pytest

# Each column's code, name and unit, and the values to draw from.
TESTS = {
    "lupus_anticoagulant": (
        "3281-3",
        "Lupus anticoagulant",
        "",
        ["Negative"] * 5 + ["Positive", "Equivocal"],
    ),
    "acl_igg": ("3181-5", "Cardiolipin IgG Ab", "[GPL'U]/mL", ["<2", "4", "7.5", "9", "31", "55", ">160"]),
    "acl_igm": ("3182-3", "Cardiolipin IgM Ab", "MPL", ["3", "4", "6", "8", "44"]),
    "b2gp1_igg": ("44448-9", "Beta 2 glycoprotein 1 IgG", "U/mL", ["2", "3", "6", "8", "90"]),
    "b2gp1_igm": ("44449-7", "Beta 2 glycoprotein 1 IgM", "U/mL", ["2", "5"]),
    "factor_v_leiden": (
        "21668-9",
        "Factor V Leiden",
        "",
        ["Not detected"] * 8 + ["Heterozygous", "Homozygous"],
    ),
    "f2_g20210a": ("24475-6", "Prothrombin G20210A", "", ["Wild type"] * 9 + ["see note"]),
    "antithrombin": ("27811-9", "Antithrombin activity", "%", ["90", "97", "104", "118", "61"]),
    "protein_c_chromogenic": (
        "27818-4",
        "Protein C chromogenic",
        "[IU]/mL",
        ["0.95", "1", "1.1", "1.2", "0.52"],
    ),
    "free_protein_s": ("27821-8", "Protein S Free Ag", "%", ["88", "92", "99", "105", "60"]),
    "plt": ("777-3", "Platelets", "10*3/uL", ["250", "310", "90"]),
}
NORMAL = [f"{code}^{name}|{values[0]}|{unit}" for code, name, unit, values in TESTS.values()]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def visits():
    """Patient, sex, age, day and results. Each was born on 1 January and is sampled then and a year later."""
    dice = random.Random(1)
    for number in range(1, 81):
        sex, born = dice.choice("FM"), dice.randrange(1950, 2012)
        for year in [2024, 2025][: dice.randint(1, 2)]:
            results = {key: dice.choice(test[3]) for key, test in TESTS.items() if dice.random() < 0.97}
            yield f"P{number}", sex, born, year, results


def wide():
    header = [
        "id",
        "sex",
        "age",
        "date",
        *(f"{key} ({test[2]})" if test[2] else key for key, test in TESTS.items()),
    ]
    lines = [
        [patient, sex, str(year - born), f"{year}-01-01", *(results.get(key, "") for key in TESTS)]
        for patient, sex, born, year, results in visits()
    ]
    return "".join(",".join(line) + "\n" for line in [header, *lines])


def long():
    return "MRN,Gender,DOB,Collected,Test,Result,Units\n" + "".join(
        f"{patient},{sex},{born}-01-01,{year}-01-01,{TESTS[key][1]},{value},{TESTS[key][2]}\n"
        for patient, sex, born, year, results in visits()
        for key, value in results.items()
    )


def oru(*results, patient="A||||19800101|F", sample="S1", day="20250101", service="THR", status="F"):
    """Each result is `code|value|unit|flag|status`, or the start of that."""
    lines = [
        f"MSH|^~\\&|LIS|LAB|||{day}||ORU^R01|1|P|2.5.1",
        f"PID|1||{patient}",
        f"OBR|1||{sample}|{service}|||{day}{'|' * 18}{status}",
    ]
    for result in results:
        code, value, unit, flag, own = (*result.split("|"), "", "", "")[:5]
        lines.append(f"OBX|1|{'CE' if '^' in value else 'ST'}|{code}||{value}|{unit}||{flag}|||{own or 'F'}")
    return "\r".join(lines) + "\r"


def hl7():
    return "".join(
        oru(
            *(f"{TESTS[key][0]}^^LN|{value}|{TESTS[key][2]}" for key, value in results.items()),
            patient=f"{patient}||||{born}0101|{sex}",
            sample=f"{patient}-{year}",
            day=f"{year}0101",
        )
        for patient, sex, born, year, results in visits()
    )


def astm():
    lines = ["H|\\^&|||analyzer"]
    for patient, sex, born, year, results in visits():
        lines += [f"P|1|{patient}|||||{born}0101|{sex}", f"O|1|{patient}-{year}|||||{year}0101"]
        lines += [f"R|1|^^^{TESTS[key][1]}|{value}|{TESTS[key][2]}||||F" for key, value in results.items()]
    return "\r".join([*lines, "L|1"]) + "\r"


def fhir():
    resources = []
    for patient, sex, born, year, results in visits():
        person = {"id": patient, "gender": {"F": "female", "M": "male"}[sex], "birthDate": f"{born}-01-01"}
        resources.append({"resourceType": "Patient", **person})
        for key, value in results.items():
            code, _, unit, _ = TESTS[key]
            number = value.lstrip("<>")
            if unit:
                quantity = {"value": float(number), "comparator": value.removesuffix(number), "code": unit}
            resources.append(
                {
                    "resourceType": "Observation",
                    "status": "final",
                    "code": {"coding": [{"system": "http://loinc.org", "code": code}]},
                    "subject": {"reference": f"Patient/{patient}"},
                    "effectiveDateTime": f"{year}-01-01",
                    **({"valueQuantity": quantity} if unit else {"valueCodeableConcept": {"text": value}}),
                }
            )
    return "\n".join(map(json.dumps, resources))


@pytest.mark.parametrize("write", [long, hl7, astm, fhir])
def test_every_format_gives_the_rows_of_a_wide_table(hemalens, tmp_path, write):
    histories = tmp_path / "histories.csv"
    drugs = ["none", "none", "none", "apixaban"]
    histories.write_text(
        "id,vte,vte_date,vte_high_risk,anticoagulant\n"
        + "".join(f"P{n},yes,2023-05-01,no,{drugs[n % 4]}\n" for n in range(1, 81))
    )
    for beside in [[], [histories]]:
        expected = rows(hemalens("thrombophilia", "-", *beside, stdin=wide()).stdout)
        assert rows(hemalens("thrombophilia", "-", *beside, stdin=write()).stdout) == expected
    assert {"aps", "high_risk_defect", "incomplete", "no_evidence"} <= {row["finding"] for row in expected}


@pytest.fixture
def assess(hemalens):
    """The one patient of some messages, with the notes."""

    def run(*messages, options=()):
        done = hemalens("thrombophilia", "-", *options, stdin="".join(messages))
        (row,) = rows(done.stdout)
        return {**row, "notes": done.stderr}

    return run


def later(*results, **more):
    return oru(*results, **{"sample": "S2", "day": "20250601", **more})


@pytest.mark.parametrize(
    ("result", "finding", "said"),
    [
        ("PC^Protein C|0.95|IU/mL", "no_evidence", ""),
        ("PC^Protein C|0.5|[IU]/mL", "possible_defect", "Protein C 50 %"),
        ("PC|<10|%", "possible_defect", "Protein C <10 %"),
        ("PC|75|%|L", "incomplete", "flagged by the laboratory"),
        ("PC|95|mg/L", "incomplete", 'unknown unit "mg/L"'),
        ("PC|0.95", "incomplete", "state its unit"),
        ("PC|95|%||P", "incomplete", "Protein C is preliminary"),
        ("PC||%||I", "incomplete", "Protein C is pending"),
        ("PS^Free protein S|40|%", "possible_defect", "Free protein S 40 %"),
        ("LA|POS^Positive^L", "possible_aps", ""),
        ("LA|10828004^^SCT", "possible_aps", ""),
        ("LA|260385009^^SCT", "no_evidence", ""),
        ("LA|Negative||A", "incomplete", "flags it"),
        ("LA|||A", "incomplete", "flags it"),
        ("LA|Negative||POS", "incomplete", "flags it"),
        ("LA|Negative||NEG", "no_evidence", ""),
        ("PC|75|%|LU", "incomplete", "flagged by the laboratory"),
        ("PC|95|%|never seen", "incomplete", "flagged by the laboratory"),
        ("PC|95|%|N|Z", "incomplete", "Protein C is preliminary"),
        ("LA|NEG^Negative^L^10828004^Positive^SCT", "incomplete", "flags it"),
        ("LA|1^Negative^L", "no_evidence", ""),
        ("X1^Antithrombin III level, by our method|40|%", "incomplete", "do not read this test"),
        ("X2^Lupus inhibitor|Positive", "incomplete", "do not read this test"),
        ("X2^Lupus inhibitor|Not detected", "no_evidence", ""),
        ("27823-4^Protein S total|30|%|L", "incomplete", "do not read this test"),
        ("27823-4^Protein S total|96|%", "no_evidence", ""),
        ("Interpretation|Lupus anticoagulant detected", "incomplete", "do not read this test"),
        ("X5^Cardiolipin IgA|<9|APL|N", "no_evidence", ""),
        ("X6^dRVVT confirm|Not performed", "no_evidence", ""),
        ("X3^dRVVT screen|36|s", "incomplete", "nothing shows that to be normal"),
        ("X3^dRVVT screen|36|s|N", "no_evidence", ""),
        ("X4^Some new name|88|U/mL|A", "incomplete", "do not read this test"),
        ("LA|Negative~Positive", "incomplete", "cannot be read"),
        ("LA|see comment", "incomplete", "cannot be read"),
        ("LA|0|ratio", "incomplete", "cannot be read"),
        ("3281-3|41|s", "incomplete", "cannot be read"),
        ("3181-5|12|CU", "incomplete", "unknown unit"),
        ("3181-5|1", "incomplete", "a code for positive"),
    ],
)
def test_a_later_result_is_read_or_holds_back_the_reassurance(assess, result, finding, said):
    row = assess(oru(*NORMAL), later(result))
    assert row["finding"] == finding
    assert said in row["reasons"] + row["warnings"]


@pytest.mark.parametrize(
    "code",
    [
        "CRP^C-reactive protein",
        "PC^Protein C reactive",
        "27820-0^Protein C",
        "PC^Protein C antigen",
        "27812-7^Antithrombin",
        "AT^Atypical lymphocytes",
        "27823-4^Protein S",
        "PS^Protein S total",
        "6303-2^Lupus anticoagulant",
        "LA^Lupus screen ratio",
        "LA^Lactic acid",
    ],
)
def test_a_test_that_looks_alike_is_named_and_not_read(assess, code):
    row = assess(oru("FVL|Wild type", f"{code}|95|%"))
    assert row["not_tested"].count(";") == 8
    name = code.split("^")[1]
    is_unrelated = "reactive" in name or "lymphocytes" in name
    assert (
        f'{"no bearing on the result:" if is_unrelated else "the rules do not read"} "{name}"' in row["notes"]
    )


def test_a_local_code_and_its_unit_can_be_stated(assess):
    options = ["--column", "protein_c=X17", "--unit", "protein_c=IU/mL"]
    assert "Protein C 45 %" in assess(oru("X17|0.45"), options=options)["reasons"]
    assert "Protein C 3 %" in assess(oru("X17|3|%"), options=options)["reasons"]


@pytest.mark.parametrize(
    ("first", "then", "finding", "said"),
    [
        ("PC|40|%", later("PC|95|%||C"), "no_evidence", "Protein C 40 was replaced by a correction"),
        ("PC|95|%", later("PC|40|%||C"), "possible_defect", "Protein C 95 was replaced by a correction"),
        ("PC|40|%", later("PC|95|%||C", day="20250602"), "no_evidence", "replaced by a correction"),
        ("PC|40|%", later("PC|95|%||C", sample="S3"), "possible_defect", ""),
        ("PC|40|%", later("PC|95|%"), "possible_defect", ""),
        ("PC|40|%", later("PC|95|%", "PC|95|%||P"), "possible_defect", ""),
        ("PC|40|%", later("PC|95|%") + later("PC|40|%||W"), "no_evidence", "40 was withdrawn"),
        ("PC|95|%", later("PC|40|%||P"), "possible_defect", "Protein C is preliminary"),
        ("PC|40|%", later("PC|95|%||C", service="OTHER"), "possible_defect", ""),
        ("PC|40|%", later("27819-2^Protein C clotting|95|%||C"), "possible_defect", ""),
        ("PC|90|%", later("PC|40|%||C", "PC|95|%||C"), "possible_defect", ""),
        ("PC|40|%", later("PC||%||X") + later("PC|95|%"), "no_evidence", "Protein C 40 was withdrawn"),
        ("PC|40|%||P", later("PC|95|%"), "no_evidence", ""),
        ("PC|95|%||P", later("PC||%||U"), "no_evidence", ""),
        ("PC|40|%|L", later("PC|40|%||W"), "no_evidence", "Protein C 40 was withdrawn"),
        ("PC|40|%", later(status="X"), "no_evidence", "Protein C was withdrawn"),
        ("PC|40|%", later(status="X", service="CBC"), "possible_defect", ""),
    ],
)
def test_corrections_and_withdrawals_apply_to_their_own_sample(assess, first, then, finding, said):
    row = assess(oru(*NORMAL), later(first), then)
    assert row["finding"] == finding
    assert said in row["warnings"]


def test_a_long_table_has_statuses_and_flags_too(hemalens):
    table = "id,test,result,unit,flag,status\nA,PC,95,%,,cancelled\nA,AT,85,%,L,final\n"
    (row,) = rows(hemalens("thrombophilia", "-", stdin=table).stdout)
    assert "protein C" in row["not_tested"]
    assert "Antithrombin 85 %: flagged by the laboratory" in row["reasons"]


@pytest.mark.parametrize(
    ("name", "value", "limits", "finding"),
    [
        ("dRVVT ratio", "1.8", "<1.2", "incomplete"),
        ("dRVVT ratio", "1.1", "<1.2", "no_evidence"),
        ("Protein S total", "30", "60-150", "incomplete"),
        ("Antithrombin", "82", "85 - 125", "incomplete"),
        ("Antithrombin", "130", "85 - 125", "no_evidence"),
        ("Lupus anticoagulant ratio", "1.0", "<1.2", "no_evidence"),
        ("Lupus anticoagulant ratio", "1.15", "<1.1", "incomplete"),
    ],
)
def test_a_value_outside_its_own_range_is_flagged(hemalens, assess, tmp_path, name, value, limits, finding):
    message = oru(*NORMAL, f"{name}|{value}").replace(f"|{value}|||", f"|{value}||{limits}|")
    assert assess(message)["finding"] == finding
    table = tmp_path / "long.csv"
    lines = [f"A,2025-01-01,{result},Final result\n" for result in ["PC,95,", f"{name},{value},{limits}"]]
    table.write_text("id,date,test,result,reference range,status\n" + "".join(lines))
    assert assess(oru(*NORMAL), options=[table])["finding"] == finding


def test_a_final_report_may_stand_before_its_preliminary(assess):
    earlier = oru("PC|95|%||P", status="P").replace("20250101||ORU", "20241231||ORU")
    assert assess(oru(*NORMAL, "PC|95|%"), earlier)["finding"] == "no_evidence"


def test_a_cancelled_row_strikes_no_other(hemalens):
    table = "id,test,result,status\nA,FVL,homozygous,Final\nA,FVL,Duplicate order,Cancelled\n"
    assert rows(hemalens("thrombophilia", "-", stdin=table).stdout)[0]["finding"] == "high_risk_defect"


@pytest.mark.parametrize(
    ("other", "count"),
    [
        ("A^^^SOUTH||Doe^Jane", 2),
        ("A^^^NORTH||Roe^Mary", 2),
        ("A^^^NORTH||Doe^Jane||19910203", 2),
        ("A||Roe^Mary||19800101", 2),
        ("A^^^1.2.3||Roe^Jane||19800101", 1),
        ("9^^^NHS^NH~A^^^NORTH^MR", 1),
    ],
)
def test_two_people_with_one_number_stay_apart_and_neither_is_cleared(hemalens, other, count):
    first = oru("LA|Positive", patient="A^^^NORTH||Doe^Jane||19800101")
    found = rows(hemalens("thrombophilia", "-", stdin=first + later(*NORMAL, patient=other)).stdout)
    assert [row["id"] for row in found] == ["A", "A (2)"][:count]
    assert all(("settle_warnings" in row["step_codes"]) == (count == 2) for row in found)
    assert count == 1 or [row["finding"] for row in found] == ["possible_aps", "incomplete"]


def test_a_result_keeps_its_own_day_and_an_instant_has_one(assess):
    cumulative = oru("FVL|Wild type", "PC|42|%").replace("%|||||F", "%|||||F|||20250601")
    assert "Protein C 42 % on 2025-06-01" in assess(cumulative)["reasons"]
    twice = oru("PC|42|%", day="202503022330-0500"), oru("PC|42|%", sample="S2", day="202503030430+0000")
    assert assess(*twice)["finding"] == "possible_defect"


@pytest.mark.parametrize(
    "unfinished",
    [
        later(status="I"),
        later("PC|95|%", status="P"),
        later(service="THR^Lupus anticoagulant"),
        later().split("OBR")[0],
    ],
)
def test_an_unfinished_order_holds_back_the_reassurance(assess, unfinished):
    assert assess(oru(*NORMAL), unfinished)["step_codes"] == "await_results"
    if "OBR" in unfinished:
        assert assess(oru(*NORMAL), unfinished, later("PC|95|%"))["finding"] == "no_evidence"


def test_what_is_unread_in_an_order_of_the_work_up_holds_it_back_if_abnormal(assess):
    assert assess(oru(*NORMAL, "X9|Positive"))["step_codes"] == "settle_warnings"
    chemistry = later("GLU^Glucose|11|mmol/L|H", "CRP^C-reactive protein|40|mg/L|H", service="CHEM")
    assert assess(oru(*NORMAL), chemistry)["finding"] == "no_evidence"
    assert assess(oru(*NORMAL, "X9|31|s|N"))["finding"] == "no_evidence"
    assert assess(oru(*NORMAL, "X9|31"))["finding"] == "incomplete"
    assert assess(oru(*NORMAL, "Anticoagulant|none", "Medication|Rivaroxaban"))["finding"] == "incomplete"
    both = oru(*NORMAL[1:], "X9|Negative"), later("3281-3|Positive")
    assert assess(*both, options=["--column", "lupus_anticoagulant=X9"])["finding"] == "possible_aps"


def test_a_damaged_message_is_set_aside_until_it_comes_whole(assess):
    whole = later("AT|99|%", "PC|105|%")
    cut = whole[: whole.index("105") + 2] + "\r"
    row = assess(oru(*NORMAL), cut)
    assert (row["finding"], row["hereditary_grade"]) == ("incomplete", "undetermined")
    assert row["step_codes"] == "await_results"
    assert "message 2 is damaged" in row["warnings"]
    assert "is damaged" in row["notes"]
    assert assess(oru(*NORMAL), cut, whole)["finding"] == "no_evidence"


def test_other_patients_and_control_runs_are_skipped(assess, hemalens):
    count = oru("777-3|250|10*9/L", "718-7^Hemoglobin|13|g/dL", patient="B")
    row = assess(oru(*NORMAL), count, later("PC|30|%", sample="QC-1", patient="QC"))
    assert (row["id"], row["finding"]) == ("A", "no_evidence")
    assert "were skipped: 1" in row["notes"]
    assert "not a thrombophilia work-up" in hemalens("thrombophilia", "-", stdin=count, ok=False).stderr


def test_a_drug_in_a_message_spoils_results_or_stops_the_run(assess, hemalens):
    row = assess(oru(*NORMAL, "Anticoagulant|none", "Anticoagulant|warfarin"))
    assert "vitamin K antagonist" in row["cannot_be_interpreted"]
    assert "a Xa inhibitor" in assess(oru(*NORMAL, "Anticoagulant|aspirin~apixaban"))["cannot_be_interpreted"]
    level = oru(*NORMAL, "RIVA^Rivaroxaban level|210|ng/mL")
    assert "--column anticoagulant=" in hemalens("thrombophilia", "-", stdin=level, ok=False).stderr


def test_screening_passes_over_hemostasis_tests(hemalens):
    count = ["718-7|10.9|g/dL", "787-2|64|fL", "785-6|20|pg", NORMAL[-1]]
    assert (
        hemalens("screen", "-", stdin=oru(*count, *NORMAL)).stdout
        == hemalens("screen", "-", stdin=oru(*count)).stdout
    )
