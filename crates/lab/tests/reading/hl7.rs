use hemalens_lab::Analyte::{Hb, Mcv};
use hemalens_lab::{Flag, Sex};

use super::*;

pub const MESSAGE: &str = "MSH|^~\\&|LIS|LAB|||20260302101000||ORU^R01|1|P|2.3.1\r\
    PID|1||P1^^^HOSP^MR||Example^Ann||19990302|F\r\
    OBR|1|PL9|S\\T\\1|58410-2^CBC^LN|||202603020900+0100\r\
    OBX|1|NM|789-8^^LN||5,82|10\\S\\6/uL|||||F\r\
    OBX|2|NM|^^^HGB^HGB||116|g/L||L~N|||F\r\
    OBX|3|NM|X17^MCV^L||065.8|um3^^UCUM|||||F\r\
    OBX|4|SN|785-6^MCH^LN||=^23|pg|||||F\r\
    OBX|5|SN|786-4^MCHC^LN||<>^23|g/dL|||||F\r\
    NTE|1||A comment\rthat goes on\r\
    OBX|6|NM|4548-4^Hemoglobin^LN||5.6|%|||||F\r\
    OBX|7|SN|2276-4^Ferritin^LN||<^5|ng/mL|||||F\r\
    OBX|8|CWE|4625-0^HbS^LN||52101004^Present^SCT||||||F\r\
    OBX|9|NM|777-3^PLT^LN||250|10^9/L|||||F\r";

#[test]
fn a_message_gives_its_results_and_its_patient() {
    let sample = only(read(MESSAGE));
    assert_eq!(
        results(&sample),
        "rbc=5.82 hb=11.6 mcv=65.8 mch=23 mchc=unreadable ferritin=<5 hbs=present plt=250"
    );
    assert_eq!((sample.id.as_str(), sample.patient_id.as_deref()), ("S&1", Some("P1")));
    assert_eq!((sample.sex, sample.age_years), (Some(Sex::Female), Some(27.0)));
    assert_eq!(sample.collected_at.unwrap().to_string(), "2026-03-02T09:00:00+01:00");
    assert_eq!(sample.reading(Hb).unwrap().flag, Some(Flag::Low));
    assert_eq!(only(read_with(&[MESSAGE], r#"{"keep": ["name"]}"#)).kept, ["Example Ann"]);
}

#[test]
fn framing_batches_and_delimiters_change_nothing() {
    let admission = "MSH|^~\\&|HIS||||||ADT^A01|2|P|2.5\rPID|1||P2\rOBX|1|NM|MCV||99|fL\r";
    let variants = [
        format!("\x0b{MESSAGE}\x1c\r\x0b{admission}\x1c\r"),
        format!("\x0b{}\x1c\r", MESSAGE.trim_end()),
        format!("FHS|^~\\&|LIS\rBHS|^~\\&|LIS\r{MESSAGE}BTS|1\rFTS|1\r"),
        MESSAGE.replace('\r', "\r\n"),
        MESSAGE.replace('\r', "\n"),
        MESSAGE.replace('|', "#"),
        MESSAGE.repeat(2),
    ];
    variants.iter().for_each(|variant| assert_eq!(read(variant), read(MESSAGE), "{variant}"));
}

#[test]
fn statuses_are_honored() {
    let history = |statuses: &[&str]| {
        let file: String = statuses
            .iter()
            .map(|observation| oru("P", "S", &[&format!("MCV {observation}"), "MCH 20 pg F"]))
            .collect();
        only(read(file))
    };
    let cases: [(&[&str], _, _); 9] = [
        (&["88 fL F", "64 fL C"], Some(64.0), "MCV 88 was replaced by a correction"),
        (&["64 fL C", "88 fL F"], Some(64.0), "MCV 88 was replaced by a correction"),
        (&["64 fL F", "88 fL P", " fL I"], Some(64.0), ""),
        (&["64 fL P", " fL U"], Some(64.0), ""),
        (&["64 fL P"], Some(64.0), "MCV is preliminary"),
        (&[" fL I"], None, "MCV is pending"),
        (&["88 fL F", " fL D"], None, "MCV was withdrawn or cancelled"),
        (&["88 fL F", "88 fL W"], None, "MCV 88 was withdrawn or cancelled"),
        (&["88 fL F", "88 fL W", "64 fL F"], Some(64.0), "MCV 88 was withdrawn and skipped"),
    ];
    for (statuses, value, warning) in cases {
        let sample = history(statuses);
        assert_eq!((sample.measured(Mcv), warnings(&sample).as_str()), (value, warning), "{statuses:?}");
    }
    let cancellation = oru("P", &format!("S{}X", "|".repeat(22)), &[]);
    assert_eq!(results(&only(read(oru("P", "S", &["MCV 88 fL F"]) + &cancellation))), "mcv=no result");
}

#[test]
fn a_correction_reaches_far_back() {
    let mut file: String =
        (0..1200).map(|at| oru(&format!("P{at}"), &format!("S{at}"), &["MCV 88 fL F"])).collect();
    file += &(oru("P1", "S1", &["MCV 64 fL C"]) + &oru("P1100", "S1100", &["MCV 65 fL C"]));
    let expected = (0..1200).map(|at| {
        Some(if at == 1 {
            64.0
        } else if at == 1100 {
            65.0
        } else {
            88.0
        })
    });
    assert!(column(&read(file), Mcv).into_iter().eq(expected));
}

#[test]
fn a_damaged_message_is_reported_and_the_others_go_on() {
    let [first, second, third] = ["A", "B", "C"].map(|id| oru(id, id, &["MCH 20 pg F", "MCV 104 fL F"]));
    let cut = &second[..second.len() - 11];
    let damaged = [
        format!("{cut}\r"),
        cut.to_owned(),
        second.replace("OBX|1|NM|MCH", "O%X|1|NM|MCH"),
        second.replace("MSH|^~\\&", "MSH|"),
    ];
    for second in damaged {
        let file = format!("{first}{second}{third}");
        let samples = read(&file);
        assert_eq!(column(&samples, Mcv), [Some(104.0), None, Some(104.0)], "{second}");
        assert_warns(&samples[1], "message 2 is damaged");
        assert_has(&problems(&file), "message 2 (line ");
    }
    let with_noise = format!("{first}MSH|^~\\&|cut\rnoise\r{third}10:15 connection closed\r");
    assert_eq!(column(&read(&with_noise), Mcv), [Some(104.0); 2]);
    assert_has(&problems(&with_noise), "message 2 (line 6) is damaged");
}

#[test]
fn controls_are_marked_and_other_fluids_left_out() {
    let count = oru("P", "S", &["MCV 64 fL F"]);
    assert!(only(read(count.replace("|1|P|", "|1|Q|"))).control);
    assert!(only(read(format!("{count}SPM|1|||BLD|||||||Q\r"))).control);
    let urine = oru("P", "U", &["Hemoglobin 14 g/dL F"]) + "SPM|1|||UR^Urine\r";
    assert_eq!(ids(&read(count + &urine)), ["S"]);
    assert_has(&refusal(oru("P", "S", &["Sodium 140 mmol/L F"])), "no blood count");
}

#[test]
fn a_specimen_may_come_before_its_orders() {
    let file = "MSH|^~\\&|||||||OUL^R22|1|P|2.5\rSPM|1|T1\rOBR|1\rOBX|1|NM|MCV||64|fL\rSPM|2|T2\rOBR|1\rOBX|1|NM|MCV||88|fL\r";
    assert_eq!(ids(&read(file)), ["T1", "T2"]);
}

#[test]
fn a_long_history_ends_in_its_last_result() {
    let file: String = (0..1000).map(|at| oru("P", "S", &[&format!("MCV {} fL F", 60 + at % 7)])).collect();
    assert_eq!(only(read(file)).measured(Mcv), Some(65.0));
}

#[test]
fn a_missing_result_that_screening_does_not_use_is_left_out() {
    assert_eq!(results(&only(read(oru("P", "S", &["MCV 64 fL F", "WBC  10*9/L I"])))), "mcv=64");
}
