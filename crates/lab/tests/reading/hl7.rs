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

fn count() -> String {
    oru("P", "S|CBC", &["MCV 88 fL F", "MCH 29 pg F"])
}

/// The count, and then these segments.
fn with(segments: &str) -> Sample {
    only(read(format!("{}{segments}\r", count())))
}

/// An order of the same patient, with this status.
fn analysis(status: &str, segments: &str) -> String {
    oru("P", &format!("H|X9^Hemoglobin electrophoresis{}{status}", "|".repeat(21)), &[]) + segments
}

#[test]
fn every_repetition_and_component_of_a_value_counts() {
    let values = [
        ("CWE", "12710-0", "A^Hb A^L~C^Hb C^L", "hbc=present"),
        ("ST", "12710-0", "HbA & HbE", "hbe=present"),
        ("ST", "12710-0", "A^S", "hbs=present"),
        ("CE", "6864-3", "10828004^^SCT", "hbs=present"),
        ("CWE", "6864-3", "P1^Reaktiv^L^260373001^^SCT", "hbs=present"),
        ("ST", "6864-3", "10828004", "hbs=present"),
        ("NM", "4551-8", "2.5~5.5", "hba2=unreadable"),
        ("NM", "4551-8", "2.5^5.5", "hba2=unreadable"),
    ];
    for (kind, test, value, shown) in values {
        assert_has(&results(&with(&format!("OBX|3|{kind}|{test}||{value}||||||F"))), shown);
    }
    for value in ["260385009^^SCT", "N^Negative^L", "260415000^Not detected^SCT"] {
        let sample = with(&format!("OBX|3|CWE|6864-3||{value}||||||F"));
        assert_eq!((results(&sample), doubted(&sample)), ("mcv=88 mch=29".into(), String::new()), "{value}");
    }
    for value in
        ["10828004^Negative^SCT", "N^Negative^L~P^Positive^L", "42425007^^SCT", "260385009^Sickle trait^SCT"]
    {
        let sample = with(&format!("OBX|3|CWE|6864-3||{value}||||||F"));
        assert!(sample.doubts.any() || results(&sample).contains("hbs=present"), "{value}");
    }
}

#[test]
fn a_cut_within_any_result_holds_the_count_that_came_whole() {
    let second = oru("P", "S|CBC", &["HbF 12.5 % F"]);
    let start = second.find("OBR").unwrap();
    for end in start..second.len() - 1 {
        let samples = read(format!("{}{}", count(), &second[..end]));
        assert_doubts(&samples[0], "is damaged");
        assert!(samples.iter().all(|sample| !results(sample).contains("hbf=1")), "{end}");
    }
    assert_doubts(&only(read(count() + second.trim_end())), "");
    assert_doubts(&only(read(format!("\x0b{}", count()))), "is damaged");
    assert_doubts(&with("OBR|2||"), "is damaged");
    let cut = &count()[..count().len() - 11];
    assert_doubts(&only(read(format!("{cut}\r{}", count()))), "");
}

#[test]
fn a_status_or_flag_that_is_not_known_is_never_final_or_normal() {
    let mcv = |order: &str, own: &str| {
        let sample =
            only(read(oru("P", &format!("S{}{order}", "|".repeat(22)), &[&format!("MCV 88 fL {own}")])));
        (sample.measured(Mcv).is_some(), sample.preliminary)
    };
    for (order, own) in [("R", ""), ("R", "F"), ("A", ""), ("I", ""), ("?", "F"), ("F", "Z")] {
        assert_eq!(mcv(order, own), (true, true), "{order} {own}");
    }
    assert_eq!(
        [mcv("F", "N"), mcv("F", "O"), mcv("P", "F")],
        [(false, false), (false, false), (true, false)]
    );
    assert_eq!(with("OBX|3|NM|HGB||13|g/dL||ZZ|||F").reading(Hb).unwrap().flag, Some(Flag::Abnormal));
    assert_doubts(&with("OBX|3|NM|HbA2||2.5|%||ZZ|||F"), "HbA2 has a flag");
    assert_doubts(&with("OBX|3|NM|HbA2||2.5|%||W|||F"), "HbA2 has a flag");
    assert_doubts(&with("OBX|3|NM|HbA2||5.5|%||A|||F"), "");
    assert_doubts(&with("OBX|3|ST|6864-3||Negative|||A|||F"), "negative but flagged");
    assert!(with("OBX|3|CE|Transfused||Y^Yes||||||O").transfusion != Default::default());
}

#[test]
fn what_a_hemoglobin_analysis_lacks_is_a_doubt_until_it_comes() {
    let (hbf, sickle) = ("OBX|1|NM|4576-5||0.6|%|||||F\r", "OBX|1|ST|6864-3||Negative||||||F\r");
    let cases = [
        (analysis("F", "OBX|1|NM|4576-5|||%|||||I\r"), "HbF is pending", hbf),
        (analysis("F", "OBX|1|NM|4576-5||***|%|||||F\r"), "rejected or masked", hbf),
        (analysis("F", "OBX|1|NM|4576-5|||%||H|||F\r"), "rejected or masked", hbf),
        (analysis("F", "OBX|1|ST|6864-3||||||||I\r"), "\"6864-3\" is pending", sickle),
        (analysis("F", "OBX|1|ST|6864-3||Negative||||||W\r"), "rejected or masked", sickle),
        (analysis("I", ""), "gives no result", hbf),
        (analysis("A", hbf), "only a part", hbf),
        (
            analysis("F", "OBX|1|ED|R^Report||^application^pdf^Base64^QVMgQVM=||||||F\r"),
            "document \"Report\"",
            hbf,
        ),
    ];
    for (lacking, doubt, result) in cases {
        assert_doubts(&only(read(count() + &lacking)), doubt);
        assert_doubts(&only(read(count() + &lacking + &analysis("F", result))), "");
    }
    for (order, doubt) in
        [("43113-0", "no result"), ("49322-1", "no result"), ("E^Protein electrophoresis", "")]
    {
        let file = count() + &analysis("F", "").replace("X9^Hemoglobin electrophoresis", order);
        assert_doubts(&only(read(file)), doubt);
    }
    assert_doubts(&with("OBX|3|ED|15050^RBC Histogram||^Image^BMP^Base64^Qk0=||||||F"), "");
    assert_doubts(&with("SPM|1|||BLD|||||||||||||||||RC^Clotting"), "rejected as \"RC Clotting\"");
}

#[test]
fn clinical_words_are_weighed_wherever_they_stand() {
    let words = "known sickle trait";
    let files = [
        count().replace("PID", &format!("NTE|1||{words}\rPID")),
        count().replace("OBR", &format!("NTE|1||{words}\rOBR")),
        count() + &format!("NTE|1||Checked~{words}\r"),
        count() + &format!("NTE|1||Checked\r{words}\r"),
        count().replace("|CBC", &format!("|CBC{}{words}", "|".repeat(9))),
        count().replace("|CBC", &format!("|CBC{}^{words}", "|".repeat(27))),
        count() + "DG1|1||D57.3^^I10\r",
        count() + &format!("ZCL|1|Okafor|{words}\r"),
        count() + &format!("OBR|2||U|UA^Urinalysis\rNTE|1||{words}\r"),
        count() + &oru("P", "C|NOTE", &[]) + &format!("NTE|1||{words}\r"),
        count() + &format!("MSH|^~\\&|||||||ORU^R01|2|P|2.5\rPID|1||P\rNTE|1||{words}\r"),
    ];
    files.iter().for_each(|file| assert_doubts(&only(read(file)), "sickle"));
    assert_doubts(&with("ZCL|1|Okafor|Qux"), "");
    assert_doubts(&with("BTX|1|W1234"), "blood product");
    assert_doubts(&with("DG1|1||987654321^^SCT"), "comes with no words");
    assert_doubts(&with("NTE|1||Results checked\rDG1|1||I10^Essential hypertension^I10"), "");
    let other = count() + "PID|2||Q\rNTE|1||sickle trait\rOBR|1||T\rOBX|1|NM|MCV||90|fL|||||F\r";
    assert_eq!(Vec::from_iter(read(other).iter().map(|sample| sample.doubts.any())), [false, true]);
}

#[test]
fn each_observation_goes_by_its_own_specimen() {
    let (blood, urine, hb) = ("SPM|1|B1||BLD\r", "SPM|2|U1||UR^Urine\r", "OBX|3|NM|HGB||3|g/dL|||||F");
    for rest in [
        format!("{urine}{blood}"),
        format!("{blood}{urine}{hb}"),
        format!("{hb}{}U1\r{blood}{urine}", "|".repeat(22)),
    ] {
        assert_eq!(results(&with(&rest)), "mcv=88 mch=29", "{rest}");
    }
    let first = format!(
        "MSH|^~\\&|||||||OUL^R22|1|P|2.5\r{urine}OBR|1\r{hb}\r{blood}OBR|1\rOBX|1|NM|MCV||88|fL|||||F\r"
    );
    assert_eq!(ids(&read(first)), ["B1"]);
    assert_has(&results(&with(&format!("{blood}{urine}OBX|3|NM|HbS||38|%|||||F"))), "hbs=38");
    assert_eq!(ids(&read(count().replace("|CBC", "|C^CBC and urinalysis"))), ["S"]);
}

#[test]
fn a_patient_goes_by_the_record_number_and_joins_by_any() {
    let id = |numbers| only(read(oru(numbers, "S", &["MCV 88 fL F"]))).patient_id;
    assert_eq!(id("987-65-4320^^^SSA^SS~N7^^^NHS^NH~M5^^^H^MR").as_deref(), Some("M5"));
    assert_eq!([id("987654320^^^^SS"), id("987-65-4320")], [None, None]);
    let rows =
        |ours, theirs| read(oru(ours, "A", &["MCV 64 fL F"]) + &oru(theirs, "B", &["HbA2 5.2 % F"])).len();
    assert_eq!(rows("M5^^^H^MR~N7^^^NHS^NH", "N7^^^NHS^NH~K2^^^LAB^MR"), 1);
    assert_eq!(rows("M5^^^H^MR~987-65-4320^^^SSA^SS", "987654320^^^^SS"), 1);
    assert_eq!(rows("M5^^^H^MR~N7^^^NHS^NH", "N7^^^LAB^MR"), 2);
    assert_eq!(rows("M5^^^H^MR~N7^^^INS^SN", "M6^^^H^MR~N7^^^INS^SN"), 2);
}
