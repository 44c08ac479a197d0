"""Independent parsers accept the messages that `screen` writes, and they read back the same."""

import json

import pytest
from fhir.resources.R4B.bundle import Bundle
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message

from rows import rows_of

COUNTS = """\
id,patient_id,sex,age_years,collected_at,pregnant,transfused_on,control_run,rbc,hb,mcv,mch,ferritin,hbs
=1+1|<b>^&,P1,F,27,2026-03-02 09:00,yes,,no,5.82,11.6 L,063.4,19.9,<5,present
0100,,M,0.5,2026-03-02T09:00:00+05:30,,yes,no,4.5,13,88,29,,
QC-7,,,,,,,yes,2.35,6,78,25,,
"""


def screened(hemalens, message_format):
    return hemalens("screen", "-", "--format", message_format, stdin=COUNTS).stdout


def test_hl7apy_accepts_each_message(hemalens):
    texts = ["MSH|" + text for text in screened(hemalens, "hl7").split("MSH|")[1:]]
    messages = [parse_message(text.rstrip("\r"), validation_level=VALIDATION_LEVEL.STRICT) for text in texts]
    assert len(messages) == 3
    for message in messages:
        message.validate()
    order = messages[0].oru_r01_patient_result.oru_r01_order_observation
    values = {group.obx.obx_3.ce_1.value: group.obx.obx_5.value for group in order.oru_r01_observation}
    assert (values["787-2"], values["2276-4"]) == ("63.4", "<^5")
    assert "finding" in values


def test_fhir_resources_accepts_the_bundle(hemalens):
    bundle = Bundle.model_validate_json(screened(hemalens, "fhir"))
    by_url = {entry.fullUrl: entry.resource for entry in bundle.entry}
    assert len(by_url) == len(bundle.entry)
    reports = [resource for resource in by_url.values() if type(resource).__name__ == "DiagnosticReport"]
    assert [report.identifier[0].value for report in reports] == ["=1+1|<b>^&", "0100", "QC-7"]
    results = {
        by_url[result.reference].code.coding[0].code: by_url[result.reference] for result in reports[0].result
    }
    assert (results["2276-4"].valueQuantity.comparator, results["2276-4"].valueQuantity.value) == ("<", 5)
    assert "finding" in results


@pytest.mark.parametrize("message_format", ["hl7", "fhir"])
def test_written_messages_screen_the_same(hemalens, message_format):
    first, again = (
        json.loads(hemalens("screen", "-", "--format", "json", stdin=text).stdout)
        for text in [COUNTS, screened(hemalens, message_format)]
    )
    assert len(again) == 3
    for ours, theirs in zip(first, again, strict=True):
        assert theirs == {key: ours[key] for key in theirs}


def order(*more, status="F", purpose="P"):
    """A normal count, and further segments."""
    return "\r".join(
        [
            f"MSH|^~\\&|LIS^1.2.3^ISO|NORTH|SCREEN|LAB|20260302||ORU^R01|7|{purpose}|2.5.1",
            "PID|1||987-65-4320^^^SSA^SS~M8^^^NORTH&1.2.4&ISO^MR||Example^Ann||19900101|F",
            f"OBR|1|PL4^WARD|S4^LIS^1.2.5^ISO|CBC|||20260302{'|' * 18}{status}",
            "OBX|1|NM|718-7^^LN||13.4|g/dL|||||F",
            "OBX|2|NM|787-2^^LN||89|fL|||||F",
            "OBX|3|NM|785-6^^LN||29.5|pg|||||F",
            *more,
            "SPM|1|T4&LIS||BLD^Whole blood^HL70487\r",
        ]
    )


@pytest.fixture
def answer(hemalens):
    """The segments of the HL7 answer and the resources of the FHIR one, validated, by name or code."""

    def run(text, *options):
        hl7, fhir = (
            hemalens("screen", "-", "--format", name, *options, stdin=text).stdout for name in ["hl7", "fhir"]
        )
        parse_message(hl7.rstrip("\r"), validation_level=VALIDATION_LEVEL.STRICT).validate()
        Bundle.model_validate_json(fhir)
        assert "4320" not in hl7.replace(hl7.split("|")[9], "")
        assert "987-65" not in fhir
        lines = [line.split("|") for line in hl7.rstrip("\r").split("\r")]
        resources = [entry["resource"] for entry in json.loads(fhir)["entry"]]
        return (
            {line[3].split("^")[0] if line[0] == "OBX" else line[0]: line for line in lines},
            {
                it["code"]["coding"][0]["code"]
                if it["resourceType"] == "Observation"
                else it["resourceType"]: it
                for it in resources
            },
        )

    return run


def test_an_answer_can_be_filed_against_its_order(answer):
    hl7, fhir = answer(order("OBX|4|NM|4551-8^^LN||5.4|%|||||F", purpose="T"))
    assert hl7["MSH"][2:6] + hl7["MSH"][10:11] == ["SCREEN", "LAB", "LIS^1.2.3^ISO", "NORTH", "T"]
    assert hl7["PID"][3] == "M8^^^NORTH&1.2.4&ISO^MR"
    assert hl7["OBR"][2:4] == hl7["ORC"][2:4] == ["PL4^WARD", "S4^LIS^1.2.5^ISO"]
    assert hl7["SPM"][2:5] == ["T4&LIS", "", "BLD^Whole blood^HL70487"]
    assert [hl7[code][8] for code in ["4551-8", "787-2", "finding"]] == ["H", "", "A"]
    report = fhir["DiagnosticReport"]
    assert fhir["Patient"]["identifier"][0]["system"] == "urn:oid:1.2.4"
    assert report["identifier"][0]["system"] == "urn:oid:1.2.5"
    assert report["basedOn"][0]["identifier"]["value"] == "PL4"
    assert report["specimen"] == [{"reference": f"urn:uuid:{fhir['Specimen']['id']}"}]
    assert report["meta"]["security"][0]["code"] == "HTEST"
    assert fhir["4551-8"]["interpretation"][0]["coding"][0]["code"] == "H"


def fhir_report(**more):
    mcv = {"id": "v", "code": {"text": "MCV"}, "valueQuantity": {"value": 64, "unit": "fL"}}
    contained = [{"resourceType": "Observation", **mcv}]
    return json.dumps(
        {"resourceType": "DiagnosticReport", "contained": contained, "result": [{"reference": "#v"}], **more}
    )


def test_a_fhir_answer_refers_to_the_senders_resources(answer):
    number = {"system": "https://north.example/mrn", "value": "M8"}
    links = {"basedOn": [{"reference": "ServiceRequest/4"}], "specimen": [{"reference": "Specimen/5"}]}
    hl7, fhir = answer(fhir_report(subject={"reference": "Patient/3", "identifier": number}, **links))
    assert {key: fhir["DiagnosticReport"][key] for key in links} == links
    assert number.items() <= fhir["Patient"]["identifier"][0].items()
    assert fhir["Patient"]["link"][0]["other"] == {"reference": "Patient/3"}
    assert hl7["PID"][3] == "M8^^^&https://north.example/mrn&URI^MR"


@pytest.mark.parametrize(
    ("message", "by_default", "unsigned"),
    [
        (order(), "PP", "FF"),
        (order(status="R"), "PP", "PP"),
        (order("NTE|1||Known HbE trait"), "PP", "PP"),
        (order("OBX|4|NM|4551-8^^LN||5.4|%|||||C"), "CP", "CC"),
        (order("OBX|4|NM|4551-8^^LN||5.4|%|||||P"), "PP", "PP"),
    ],
)
def test_nothing_is_final_unless_the_rules_release_it(
    hemalens, answer, tmp_path, message, by_default, unsigned
):
    rules, words = (
        hemalens("screen", "--print-rules").stdout,
        {"P": "preliminary", "F": "final", "C": "corrected"},
    )
    for setting, expected in [("", by_default), ("release_unsigned = true", unsigned)]:
        (tmp_path / "rules.toml").write_text(rules.replace("release_unsigned = false", setting))
        hl7, fhir = answer(message, "--rules", tmp_path / "rules.toml")
        assert hl7["OBR"][25] + hl7["finding"][11] == expected
        assert [fhir[key]["status"] for key in ["DiagnosticReport", "finding"]] == [
            words[it] for it in expected
        ]


def test_only_what_was_measured_goes_under_a_numeric_code(answer):
    hl7, fhir = answer(
        order(
            "OBX|4|ST|12710-0^^LN||SS||||||F",
            "OBX|5|NM|4551-8^^LN||***|%|||||F",
            "OBX|6|ST|HbC||absent||||||F",
        )
    )
    assert not {"4546-8", "4625-0", "4563-3"} & {*hl7, *fhir}
    assert [hl7[code][5] for code in ["hbs", "hbc"]] == ["52101004^Present^SCT", "2667000^Absent^SCT"]
    assert (hl7["4551-8"][5], hl7["4551-8"][11]) == ("", "X")
    assert "dataAbsentReason" in fhir["4551-8"]


@pytest.mark.parametrize("message_format", ["hl7", "fhir"])
@pytest.mark.parametrize(
    ("segment", "finding"),
    [
        ("NTE|1||Checked", "no_evidence"),
        ("OBX|4|ST|12710-0^^LN||AA||||||F", "no_evidence"),
        ("OBX|4|ST|12710-0^^LN||SS||||||F", "possible_disease"),
        ("NTE|1||Known HbE trait", "incomplete"),
        ("OBX|4|ST|6864-3^^LN||||||||I", "incomplete"),
    ],
)
def test_an_answer_reads_back_with_its_finding_and_doubts(hemalens, message_format, segment, finding):
    written = hemalens("screen", "-", "--format", message_format, stdin=order(segment)).stdout
    (first,), (again,) = (
        rows_of(hemalens("screen", "-", stdin=text).stdout) for text in [order(segment), written]
    )
    assert first["finding"] == finding
    assert [again[key] for key in ["finding", "next_step", "doubts"]] == [
        first[key] for key in ["finding", "next_step", "doubts"]
    ]


def test_extensions_are_urls_and_stored_ones_still_read(hemalens):
    assert '"url":"http://hl7.org/' in screened(hemalens, "fhir")
    assert '"url":"urn:' not in screened(hemalens, "fhir")
    extensions = [
        {"url": "urn:hemalens:collected-local-time", "valueString": "2026-03-02T09:00:00"},
        {"url": "urn:hemalens:control-run", "valueBoolean": True},
    ]
    stored = fhir_report(effectiveDateTime="2026-03-02", extension=extensions)
    (row,) = json.loads(hemalens("convert", "-", "--format", "json", stdin=stored).stdout)
    assert (row["collected_at"], row["control_run"]) == ("2026-03-02T09:00:00", True)
