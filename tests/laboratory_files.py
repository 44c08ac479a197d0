"""The same people, written as each kind of laboratory file."""

import csv
import gzip
import io
import json
from dataclasses import dataclass, field

import openpyxl
import pandas as pd
import pyreadstat

COUNT = {"rbc", "hb", "mcv", "mch", "age", "transfused"}


@dataclass
class Result:
    key: str
    name: str
    code: str
    value: str
    unit: str = ""

    @property
    def header(self):
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass
class Person:
    id: str
    results: list
    comment: str = ""
    # The keys of the results on which the referral rests.
    deciding: list = field(default_factory=list)


def as_number(text):
    try:
        return float(text)
    except ValueError:
        return text or None


def wide_rows(people, wanted=lambda result: True, comments=True):
    headers = list(dict.fromkeys(r.header for person in people for r in person.results if wanted(r)))
    rows = [["Sample", *headers, *(["Comment"] if comments else [])]]
    for person in people:
        cells = {result.header: result.value for result in person.results}
        rows.append(
            [person.id, *(cells.get(h, "") for h in headers), *([person.comment] if comments else [])]
        )
    return rows


def text_of(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def frame_of(people):
    return pd.read_csv(io.BytesIO(text_of(wide_rows(people))))


def workbook_of(rows, merged=()):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([as_number(cell) for cell in row])
    for first_row, first_column, last_row, last_column in merged:
        book.active.merge_cells(None, first_row + 1, first_column + 1, last_row + 1, last_column + 1)
    book.save(saved)
    return saved.getvalue()


def wide(people, folder):
    return [text_of(wide_rows(people))]


def gzipped(people, folder):
    return [gzip.compress(text_of(wide_rows(people)))]


def transposed(people, folder):
    return [text_of(zip(*wide_rows(people), strict=True))]


def workbook(people, folder):
    return [workbook_of(wide_rows(people))]


def web_page(people, folder):
    return [frame_of(people).to_html(index=False, na_rep="").encode()]


def parquet(people, folder):
    return [frame_of(people).to_parquet()]


def spss(people, folder):
    frame = frame_of(people)
    labels, frame.columns = list(frame.columns), [f"V{at}" for at in range(frame.shape[1])]
    pyreadstat.write_sav(frame, folder / "made.sav", column_labels=labels)
    return [(folder / "made.sav").read_bytes()]


def two_files(people, folder):
    counts = wide_rows(people, lambda result: result.key in COUNT)
    rest = wide_rows(people, lambda result: result.key not in COUNT, comments=False)
    return [text_of(rows) for rows in (counts, rest) if len(rows[0]) > 1]


def long(people, folder):
    rows = [[p.id, r.name, r.value, r.unit, p.comment] for p in people for r in p.results]
    return [text_of([["Sample", "Test", "Result", "Unit", "Comment"], *rows])]


def hl7(people, folder):
    lines = []
    for person in people:
        lines += [f"MSH|^~\\&|LIS||||20260302||ORU^R01|{person.id}|P|2.5.1", f"PID|1||P{person.id}"]
        lines += [f"OBR|1||{person.id}", *([f"NTE|1||{person.comment}"] if person.comment else [])]
        for at, r in enumerate(person.results, 1):
            kind = "NM" if isinstance(as_number(r.value), float) else "ST"
            unit = r.unit.replace("^", "*")
            lines.append(f"OBX|{at}|{kind}|{r.code}^{r.name}||{r.value}|{unit}|||||F")
    return ["\r".join([*lines, ""]).encode()]


def astm(people, folder):
    lines = ["H|\\^&|||Analyzer"]
    for number, person in enumerate(people, 1):
        lines += [f"P|{number}||P{person.id}", f"O|1|{person.id}"]
        lines += [f"C|1|I|{person.comment}|G"] if person.comment else []
        for at, r in enumerate(person.results, 1):
            lines.append(f"R|{at}|^^^{r.name}|{r.value}|{r.unit.replace('^', '*')}||||F")
    return ["\r".join([*lines, "L|1|N", ""]).encode()]


def fhir(people, folder):
    resources = []
    for person in people:
        subject, ids = {"reference": f"Patient/{person.id}"}, []
        for r in person.results:
            ids.append(f"{person.id}-{len(ids)}")
            number = as_number(r.value)
            value = (
                {"valueQuantity": {"value": number, **({"unit": r.unit} if r.unit else {})}}
                if isinstance(number, float)
                else {"valueString": r.value}
            )
            code = {"coding": [{"code": r.code, "display": r.name}]}
            common = {"resourceType": "Observation", "status": "final", "subject": subject}
            resources.append({**common, "id": ids[-1], "code": code, **value})
        report = {"resourceType": "DiagnosticReport", "id": person.id, "status": "final", "subject": subject}
        report["identifier"] = [{"value": person.id}]
        report["result"] = [{"reference": f"Observation/{each}"} for each in ids]
        resources.append(report | ({"conclusion": person.comment} if person.comment else {}))
    bundle = {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": r} for r in resources]}
    return [json.dumps(bundle).encode()]


FORMS = [wide, gzipped, transposed, workbook, web_page, parquet, spss, two_files, long, hl7, astm, fhir]
