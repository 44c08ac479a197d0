"""The clinical wording and each command's output, against the files in snapshots/expected.

After an intended change, run `pytest tests/test_snapshots.py --update-snapshots` and read the diff.
The inputs are invented, and chosen so that together they reach the rules' sentences.
"""

import difflib
import shlex
import shutil
from pathlib import Path

import pytest

from transcripts import cells, first_lines, outline, plain, steady, visible

SNAPSHOTS = Path(__file__).parent / "snapshots"
ONE_PERSON = "--value id=A1 --value rbc=5.8 --value hb=116 --value mcv=63 --value sex=f"
STUDY = "study beta.csv --target label --features rbc,hb,mcv --models logistic --folds 3 --repeats 1"
DIAGNOSIS = "--recipe thrombophilia --repeats 2 --target diagnosis --order D0,D1,D2,D3"
TREATMENT = "--recipe thrombophilia --repeats 2 --target treatment --order T0,T1,T2,T3,T4,T5"
WORKUP_FEATURES = "--features vte,factor_v_leiden,antithrombin_xa,protein_c,free_protein_s,apl_index"
STATED_COUPLES = [
    "none none",
    "beta beta",
    "beta hb-e+alpha-two-gene",
    "alpha0 alpha0+hb-s",
    "alpha0+hb-s alpha-nondeletional+hb-e",
    "hb-e hb-e",
    "hb-c hb-d",
    "hb-h+lepore untested",
]
REFUSED = [
    "screen --value mcv=small",
    "screen blood-counts.csv --column hb=Hgb",
    "screen blood-counts.csv --unit hb=stones",
    "screen blood-counts.csv --model diagnosis/model.json",
    "couple beta gamma",
    "couple beta alpha0+alpha0",
    "couple screening.csv",
    "thrombophilia blood-counts.csv",
    "thrombophilia work-ups-refused.csv",
    "thrombophilia thrombophilia.csv --unit protein_c=stones",
    "thrombophilia work-ups-long.csv --model diagnosis/model.json",
    "study beta.csv --target lable -o refused",
]

# A step is a command and how to show its output, or a file that a command wrote and how to show that.
CASES = {
    "screen-wording": [("screen screening.csv", cells)],
    "screen-reports": [("screen reports.csv --format html", visible)],
    "screen-example": [
        ("screen blood-counts.csv", plain),
        ("screen blood-counts.csv --format table", plain),
        ("screen blood-counts.csv --format json", plain),
        ("screen blood-counts.csv --capacity 3 --prevalence 3% --keep Couple", plain),
        ("screen blood-counts.csv --model beta-model/model.json --format table", plain),
    ],
    "screen-one-person": [
        (f"screen {ONE_PERSON} --formulas", cells),
        (f"screen {ONE_PERSON} --format table", plain),
    ],
    "screen-messages": [
        ("screen messages.hl7 --format hl7", plain),
        ("screen messages.hl7 --format fhir", plain),
    ],
    "reader-warnings": [
        ("screen odd-cells.csv", cells),
        ("convert odd-table.csv", cells),
        ("convert long.csv", cells),
        ("convert counts.csv fractions.csv", cells),
        ("convert messages.hl7 messages.astm messages.ndjson", cells),
    ],
    "convert-example": [("convert blood-counts.csv", plain)],
    "couple-stated": [(f"couple {pair}", plain) for pair in STATED_COUPLES],
    "couple-files": [
        ("couple couples.csv", cells),
        ("couple blood-counts.csv --pair-by Couple", plain),
        ("couple blood-counts.csv --pair-by Couple --format table", plain),
    ],
    "couple-reports": [
        ("couple hb-e+alpha-two-gene hb-e+alpha0 --format html", visible),
        ("couple couples.csv --format html", visible),
    ],
    "thrombophilia-wording": [
        ("thrombophilia work-ups.csv", cells),
        ("thrombophilia work-ups-long.csv", cells),
    ],
    "thrombophilia-reports": [("thrombophilia work-up-reports.csv --format html", visible)],
    "thrombophilia-example": [
        ("thrombophilia thrombophilia.csv", plain),
        ("thrombophilia thrombophilia.csv --format table", plain),
        ("thrombophilia --template", cells),
    ],
    "thrombophilia-models": [
        ("thrombophilia thrombophilia.csv --model diagnosis/model.json --model treatment/model.json", cells),
        (
            "thrombophilia conflicts.csv --model d-by-age/model.json --model t-by-age/model.json",
            cells,
        ),
    ],
    "refusals": [(command, plain) for command in REFUSED],
    "simulate": [
        (f"simulate {kind} --rows 100 --seed 3", first_lines) for kind in ("alpha", "beta", "thrombophilia")
    ],
    "describe": [
        ("describe beta.csv --target label --features sex,hb,mcv --format html", visible),
        ("describe beta.csv --target label --features sex,hb,mcv --format json", outline),
    ],
    "study": [
        (f"{STUDY} --prevalence 0.04 -o study", plain),
        (Path("study/report.html"), visible),
        (Path("study/predictions.csv"), first_lines),
        (Path("study/results.json"), outline),
        (Path("study/model.json"), outline),
    ],
    "study-grades": [
        (f"study cohort.csv {DIAGNOSIS} {WORKUP_FEATURES} -o grades", plain),
        (Path("grades/report.html"), visible),
        (Path("grades/audit.csv"), first_lines),
    ],
    "predict": [
        ("predict beta-model/model.json blood-counts.csv", plain),
        ("predict beta-model/model.json blood-counts.csv --explain shap --prevalence 0.04", plain),
        ("predict diagnosis/model.json cohort.csv --explain shap", first_lines),
    ],
    "validate": [
        ("validate beta-model/model.json outside.csv --target label --recalibrate -o outside", plain),
        (Path("outside/report.html"), visible),
        (Path("outside/predictions.csv"), first_lines),
    ],
}


@pytest.fixture(scope="module")
def folder(hemalens, tmp_path_factory):
    """The inputs, the examples, and the cohorts and models that the cases share."""
    folder = tmp_path_factory.mktemp("snapshots")
    for source in (SNAPSHOTS / "inputs", SNAPSHOTS.parent.parent / "examples"):
        shutil.copytree(source, folder, dirs_exist_ok=True)

    def run(command):
        return hemalens(*shlex.split(command), cwd=folder).stdout

    run("simulate beta --rows 200 --seed 1 -o beta.csv")
    run("simulate beta --rows 150 --seed 2 -o outside.csv")
    run("simulate thrombophilia --seed 1 -o cohort.csv")
    run(f"{STUDY} -o beta-model")
    run(f"study cohort.csv {DIAGNOSIS} {WORKUP_FEATURES} -o diagnosis")
    run(f"study cohort.csv {TREATMENT} {WORKUP_FEATURES} -o treatment")
    # Labels that follow the decade of life, so that a patient's age chooses the prediction.
    rows = [f"P{n},{20 + n / 5},D{min(n // 50, 4)},T{n // 50}\n" for n in range(300)]
    (folder / "by-age.csv").write_text("".join(["id,age_years,diagnosis,treatment\n", *rows]))
    run(f"study by-age.csv {DIAGNOSIS} --features age_years -o d-by-age")
    run(f"study by-age.csv {TREATMENT} --features age_years -o t-by-age")
    return folder


@pytest.mark.parametrize("name", CASES)
def test_output_is_as_pinned(name, hemalens, folder, request):
    parts = []
    for step, show in CASES[name]:
        if isinstance(step, Path):
            parts += [f"$ cat {step.as_posix()}", show((folder / step).read_text(encoding="utf-8")), ""]
        else:
            done = hemalens(*shlex.split(step), cwd=folder, ok=step not in REFUSED)
            messages = [f"stderr: {line}" for line in done.stderr.splitlines()]
            parts += [f"$ hemalens {step}", *messages, show(done.stdout).rstrip(), ""]
    found = steady("\n".join(parts))

    path = SNAPSHOTS / "expected" / f"{name}.txt"
    if request.config.getoption("--update-snapshots"):
        path.write_text(found, encoding="utf-8", newline="\n")
    pinned = path.read_text(encoding="utf-8")
    if found != pinned:
        diff = difflib.unified_diff(pinned.splitlines(), found.splitlines(), path.name, "found", lineterm="")
        pytest.fail("\n".join(diff), pytrace=False)
