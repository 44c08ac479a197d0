use hemalens_lab::Analyte::Mcv;

use super::*;

pub const RECORDS: &str = "H|\\^&|||Analyzer|||||||P|LIS2-A2|20260302101000\rP|1||P1||Example^Ann||19990302|F\r\
    O|1||^^     113^A|^^^^CBC|||20260302090000\rR|1|^^^^RBC^1| 5.82|10^6/uL||H||F\rR|2|^^^HGB^718-7|11,6|g/dL||||W\r\
    R|3|^^^MCV|063.4^^1|um3\rR|4|^^^MCH|-----|pg||||X\rR|5|^^^A2^AREA|5.2|%\rR|6|^^^A2^TIME|3.1\rR|7|^^^F^AREA|0.8|%\rL|1|N\r";

fn frame(number: usize, text: &str, end: char) -> String {
    let body = format!("{}{text}{end}", number % 8);
    format!("\x02{body}{:02X}\r\n", body.bytes().fold(0u8, u8::wrapping_add))
}

/// Frames of `size` characters, which cut records anywhere.
pub fn frames(text: &str, size: usize) -> Vec<String> {
    let count = text.len().div_ceil(size);
    let chunks = text.as_bytes().chunks(size).map(|chunk| str::from_utf8(chunk).unwrap());
    chunks
        .enumerate()
        .map(|(at, chunk)| frame(at + 1, chunk, if at + 1 == count { '\x03' } else { '\x17' }))
        .collect()
}

#[test]
fn records_give_their_results_and_their_patient() {
    let sample = only(read(RECORDS));
    assert_eq!(results(&sample), "rbc=5.82 hb=11.6 mcv=63.4 mch=no result hba2=5.2 hbf=0.8");
    assert_eq!((sample.id.as_str(), sample.age_years, sample.control), ("113", Some(27.0), false));
    assert_warns(&sample, "Hb is marked as doubtful");
    assert!(only(read(RECORDS.replace("|P|LIS2", "|Q|LIS2"))).control);
    assert_eq!(read(RECORDS.replace("10^6", "10*6").replace('^', "!").replace('&', "~")), [sample]);
}

#[test]
fn frames_may_cut_records_anywhere() {
    for size in [3, 7, 31, 240, 1000] {
        assert_eq!(read(format!("\x05{}\x04", frames(RECORDS, size).concat())), read(RECORDS), "{size}");
    }
    let one_each: String =
        RECORDS.split_inclusive('\r').enumerate().map(|(at, record)| frame(at + 1, record, '\x03')).collect();
    assert_eq!(read(one_each.replace("\r\n", "\n").replace('\r', "\n")), read(RECORDS));
}

#[test]
fn a_bad_frame_is_replaced_by_its_resend_or_reported() {
    let sound = frames(RECORDS, 60);
    let at = sound.iter().position(|frame| frame.contains("063.4")).unwrap();
    let (before, bad, after) =
        (sound[..at].concat(), sound[at].replace("063.4", "093.4"), sound[at + 1..].concat());
    assert_eq!(read(format!("{before}{bad}\x15{}{after}", sound[at])), read(RECORDS));
    assert_eq!(read(format!("{before}{0}{0}{after}", sound[at])), read(RECORDS));
    let next = frames(&RECORDS.replace("113", "114"), 60).concat();
    for file in [format!("{before}{bad}{after}{next}"), format!("{before}{after}{next}")] {
        assert_eq!(column(&read(&file), Mcv), [None, Some(63.4)]);
        assert_has(&problems(&file), "message 1 (line ");
    }
}

#[test]
fn a_status_after_an_extra_field_is_honored() {
    let sample = only(read("H|\\!~\rO|1|S\rR|1|!!!MCV!787-2|72.5!  L |fL||75 to 95|A||P\rL|1\r"));
    assert_eq!((sample.measured(Mcv), sample.preliminary), (Some(72.5), true));
}

#[test]
fn statuses_are_the_standards_own() {
    let mcv = |status: &str| {
        let sample = only(read(format!("H|\\^&\rO|1|S\rR|1|^^^MCV|88|fL||||{status}\rL|1\r")));
        (sample.measured(Mcv).is_some(), sample.preliminary)
    };
    assert_eq!(["", "F", "R", "V", "Q"].map(mcv), [(true, false); 5]);
    assert_eq!(["P", "M", "Z", "F\\P"].map(mcv), [(true, true); 4]);
    assert_eq!(["N", "X", "W\\N"].map(mcv), [(false, false); 3]);
}

#[test]
fn a_cut_or_a_comment_anywhere_is_a_doubt() {
    let whole = "H|\\^&\rP|1|P\rO|1|S\rR|1|^^^MCV|104|fL||||F\rR|2|^^^HbF|12.5|%||||F\rL|1|N\r";
    assert_doubts(&only(read(whole)), "");
    for end in whole.find("104").unwrap()..whole.find("L|1").unwrap() {
        let sample = only(read(&whole[..end]));
        assert_doubts(&sample, "is damaged");
        assert!(!results(&sample).ends_with("hbf=1"), "{end}");
    }
    for record in ["P|1", "O|1", "R|1", "L|1"] {
        let commented = whole.replace(record, &format!("C|1|I|Film^HbH bodies seen|G\r{record}"));
        assert_doubts(&only(read(commented)), "HbH bodies");
    }
}

#[test]
fn curves_may_be_numbered_apart() {
    let file = |after| {
        let records = [
            (1, "H|\\^&"),
            (2, "P|1"),
            (3, "O|1|S"),
            (1, "M|1|A"),
            (1, "M|2|B"),
            (after, "R|1|^^^MCV|64|fL"),
            (after + 1, "L|1"),
        ];
        records.map(|(number, record)| frame(number, &format!("{record}\r"), '\x03')).concat()
    };
    assert_eq!([4, 5].map(|after| only(read(file(after))).measured(Mcv)), [Some(64.0), None]);
}

#[test]
fn the_older_standard_has_the_segments_of_hl7() {
    let sample =
        only(read("H|^~\\&|||||||||||A.2\rP|1\rOBR|1||77|mcv~mch\rOBX|1|NM|MCV||64.0^^1||||||F^\rL|1\r"));
    assert_eq!(
        (sample.id.as_str(), results(&sample), doubted(&sample)),
        ("77", "mcv=64".into(), String::new())
    );
}
