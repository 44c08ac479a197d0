"""An id that identifies nobody joins nothing, in any command."""

import pytest

from rows import rows_of

UNSOUND = pytest.mark.parametrize("unsound", ["99999999", "0000", "TBC", "3.10457E+11"])


@UNSOUND
def test_it_makes_no_couple(hemalens, unsound):
    people = (
        f"id,couple,hb,mcv,mch\nA,{unsound},11,64,20\nB,{unsound},11,65,20\nC,7.0,13,88,29\nD,7,14,89,30\n"
    )
    rows = rows_of(hemalens("couple", "-", stdin=people).stdout)
    assert {(row["first_id"], row["second_id"]) for row in rows} == {
        ("", ""),
        ("A", ""),
        ("B", ""),
        ("C", "D"),
    }
    assert rows[0]["couple"] == unsound
    assert "pairs nobody" in rows[0]["next_step"]


@UNSOUND
def test_it_makes_no_work_up(hemalens, unsound):
    ids = [unsound, unsound, "7.0", "7"]
    tests = "".join(f"{id},2025-0{1 + at % 2 * 5}-01,positive\n" for at, id in enumerate(ids))
    rows = rows_of(hemalens("thrombophilia", "-", stdin="id,date,lupus_anticoagulant\n" + tests).stdout)
    assert [row["id"] for row in rows] == ["row 1", "row 2", "7.0"]
    for row in rows[:2]:
        assert "joins nothing" in row["warnings"]
        assert "settle_warnings" in row["step_codes"]


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [
        ("M1^^^H^MR~N7^^^NHS^NH", "N7^^^NHS^NH", ["M1"]),
        ("987-65-4320^^^SSA^SS", "987-65-4320^^^SSA^SS", ["sample S1"]),
        ("M1^^^H^MR~N7^^^INS^SN", "M2^^^H^MR~N7^^^INS^SN", ["M1", "M2"]),
        ("99999999", "99999999", ["S1", "S2"]),
    ],
)
def test_a_work_up_gathers_messages_by_any_true_number(hemalens, first, second, ids):
    messages = "".join(
        f"MSH|^~\\&|||||||ORU^R01|1|P|2.5\rPID|1||{numbers}\rOBR|1||S{at}\rOBX|1|ST|3281-3||Positive||||||F\r"
        for at, numbers in enumerate([first, second], 1)
    )
    assert [row["id"] for row in rows_of(hemalens("thrombophilia", "-", stdin=messages).stdout)] == ids


@UNSOUND
def test_it_makes_no_group_of_a_study(hemalens, tmp_path, unsound):
    cohort = "".join(f"{unsound},{at * 37 % 101 / 7:.2f},{at % 2}\n" for at in range(80))
    (tmp_path / "cohort.csv").write_text("patient_id,marker,label\n" + cohort)
    options = ["--target", "label", "--models", "logistic", "-o", tmp_path / "out"]
    assert "80 rows have a placeholder" in hemalens("study", tmp_path / "cohort.csv", *options).stderr
