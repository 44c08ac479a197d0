use hemalens_lab::Analyte::{Hb, Hba2, Hbs, Mch, Mchc, Mcv};
use hemalens_lab::Unusable;

use super::*;

const CLEAN: &str = "id,sex,Hb,MCV,MCH\n0100,F,11.6,63.4,19.9\n100,M,14.2,88,29.5\n";

#[test]
fn a_file_as_people_save_it_gives_the_same_samples() {
    let clean = read(CLEAN);
    assert_eq!(ids(&clean), ["0100", "100"]);
    assert_eq!(results(&clean[0]), "hb=11.6 mcv=63.4 mch=19.9");
    let variants = [
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n\n,,,,\n"),
        CLEAN.to_uppercase(),
        format!("\u{feff}sep=,\n# Exported today\nBlood counts, ward 3\n,,Results,,\n{CLEAN}"),
        format!("{CLEAN}Total,,25.8,151.4,49.4\n"),
        CLEAN.replace("\n0100", "\n,,g/dL,fL,pg\n0100"),
        CLEAN.replace("\n100", "\nid,sex,Hb,MCV,MCH\n-----\n100"),
        CLEAN.replace("11.6", "116 g/L").replace("0100", "=\"0100\""),
    ];
    variants.iter().for_each(|variant| assert_eq!(read(variant), clean, "{variant}"));
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), clean);
    let french = only(read(b"N\xb0 dossier;\xc2ge;H\xe9moglobine;VGM;TCMH\n7;27;11,6;63,4;19,9\n"));
    assert_eq!((results(&french), french.age_years), (results(&clean[0]), Some(27.0)));
}

#[test]
fn a_dirty_cell_costs_that_value_only() {
    let samples = read(
        "RBC,Hb,MCV,MCH,MCHC\n5,12,75,24,316\n5,12,8.3,24,32\n5,12,75,oops,32\n5,12,75,24,32\n5,12,75,24,32\n",
    );
    assert_eq!(ids(&samples), ["1", "2", "3", "4", "5"]);
    for (sample, (analyte, cell, implied)) in
        samples.iter().zip([(Mchc, "316", 32.0), (Mcv, "8.3", 75.0), (Mch, "oops", 24.0)])
    {
        assert_eq!((sample.measured(analyte), sample.value(analyte)), (None, Some(implied)));
        assert_eq!((sample.measured(Hb), sample.warnings.len()), (Some(12.0), 1));
        assert_warns(sample, cell);
    }
}

#[test]
fn no_row_is_lost() {
    let samples = read(
        "id,hb,mcv,mch\nA,11,64\nB,,,\n,12,80,27\nD,11,2,64,20\nE,11,64,20,extra\nF,11,64,20\nG,12,70,22\n",
    );
    assert_eq!(ids(&samples), ["A", "B", "3", "D", "E", "F", "G"]);
    assert_eq!(
        column(&samples, Hb),
        [Some(11.0), None, Some(12.0), None, Some(11.0), Some(11.0), Some(12.0)]
    );
    assert_warns(&samples[0], "3 cells");
    assert_warns(&samples[3], "shifted");
    assert_has(&refusal("id,hb,mcv\nA,13,64\n\"B,12,80\nC,11,70\n"), "quotation mark");
}

#[test]
fn words_in_a_fraction_are_not_an_empty_cell() {
    let samples = read("HbA2,HbS\n2.5,present\n2.5,not detected\n2.5,\n2.5,see comment\n2.5,----\n0.052,0\n");
    let unusable: Vec<_> = samples.iter().map(|sample| sample.unusable(Hbs)).collect();
    assert_eq!(
        unusable[..5],
        [Some(Unusable::Present), None, None, Some(Unusable::Unreadable), Some(Unusable::NoResult)]
    );
    assert_eq!(column(&samples, Hbs)[1..3], [Some(0.0), None]);
    assert_eq!(samples[5].unusable(Hba2), Some(Unusable::Unreadable));
}

#[test]
fn peak_names_count_only_beside_hba2() {
    assert_eq!(
        results(&only(read("HbA0,A2,F,S-Window,Unknown\n55,3,1,38,0\n"))),
        "hba2=3 hbf=1 hba=55 hbs=38 hb_unknown=0"
    );
    assert_eq!(results(&only(read("MCV,F,Unknown,Ht\n64,1,2,165\n"))), "mcv=64");
}

#[test]
fn rival_columns_are_settled_by_the_exact_name_or_by_the_user() {
    assert_eq!(results(&only(read("HGB,Hb,RDW,RDW-CV\n14,13,42,13.5\n"))), "hb=13 rdw_cv=13.5 rdw_sd=42");
    let rivals = "HGB,Hemoglobin,Vol\n14,13,64\n";
    assert_has(&refusal(rivals), "\"HGB\" and \"Hemoglobin\" could both be Hb; choose one with Column hb=?");
    assert_eq!(
        results(&only(read_with(&[rivals], r#"{"columns": {"hb": "hemoglobin", "mcv": "Vol"}}"#))),
        "hb=13 mcv=64"
    );
    assert_eq!(results(&only(read_with(&[rivals], r#"{"columns": {"hb": "", "mcv": "Vol"}}"#))), "mcv=64");
}

#[test]
fn wrong_options_and_other_tables_get_a_message() {
    let message =
        |options| open(&[CLEAN], &serde_json::from_str(options).unwrap()).err().unwrap().to_string();
    assert_has(&message(r#"{"columns": {"feritin": "Hb"}}"#), "did you mean \"ferritin\"");
    assert_has(&message(r#"{"columns": {"hb": "Hgb 1"}}"#), "there is no column \"Hgb 1\"");
    assert_has(&message(r#"{"units": {"hb": "kg"}}"#), "g/dL, g/L, mmol/L");
    assert_has(&message(r#"{"keep": ["ward"]}"#), "there is no column \"ward\"");
    assert_has(&refusal("age,chol\n63,233\n"), "The columns found are \"age\", \"chol\". Needed are Hb, MCV");
    assert_has(&refusal(""), "empty");
}

#[test]
fn typed_values_are_read_as_a_row_is() {
    let typed = |pairs: &[(&str, &str)]| Sample::from_pairs(pairs, &ReadOptions::default());
    let sample =
        typed(&[("HB", "7.2"), ("mcv", "64"), ("ferritin", "<5"), ("age", "6 months"), ("rdw", "17")])
            .unwrap();
    assert_eq!(
        (results(&sample).as_str(), sample.age_years),
        ("hb=7.2 mcv=64 rdw_cv=17 ferritin=<5", Some(0.5))
    );
    assert_warns(&typed(&[("hb", "112")]).unwrap(), "g/L");
    assert_has(&typed(&[("hb", "abc")]).unwrap_err().to_string(), "\"abc\" is not a number");
    assert_has(&typed(&[("hb", "11"), ("hgb", "12")]).unwrap_err().to_string(), "twice");
}

#[test]
fn batches_give_every_row_once_and_in_order() {
    let file: String = ["hb,mcv\n".to_owned()]
        .into_iter()
        .chain((0..30_000).map(|at| format!("13,{}\n", 60 + at % 40)))
        .collect();
    let mut seen = Vec::new();
    for batch in open(&[&file], &ReadOptions::default()).unwrap() {
        batch.unwrap().for_each(|sample| seen.push((sample.id.clone(), sample.measured(Mcv))));
    }
    assert!(seen.into_iter().eq((0..30_000).map(|at| ((at + 1).to_string(), Some(f64::from(60 + at % 40))))));
}

#[test]
fn rows_that_are_no_samples_are_left_out() {
    let printout = "id,Hb,MCV\n,g/dL,fL\nReference range,12-16,80-100\nA,13,85\nPage 1 of 2\nID,HB,MCV\n,g/dL,fL\n\
        Max,12,84\nMean,12.5,84.5\nSD,0.7,0.7\nPrinted on 2 March,,\n";
    assert_eq!(ids(&read(printout)), ["A", "Max"]);
    assert_eq!(ids(&read("id,Hb,MCV\nAverage,13,85\nB,12,84\nAverage,12,84\n")).len(), 3);
}

#[test]
fn a_second_table_with_other_columns_is_refused() {
    let first = "id,Hb,MCV,HbA2,HbF\n,g/dL,fL,%,%\nA,13,85,2.5,0.5\n";
    for second in ["id,Hb,MCV,HbF,HbA2\n", "id,Hb,MCV,HbA2,HbF,HbS\n", "id,Hb,MCV,HbA2,HbF\n,mmol/L,fL,%,%\n"]
    {
        assert_has(&refusal(format!("{first}{second}B,8,85,0.5,5.5\n")), "a second table starts here");
    }
}

#[test]
fn age_and_sex_may_share_a_cell() {
    let samples = read("Age/Sex,Hb,MCV\n25 Y / F,13,85\n6M/M,11,85\nF/6/12,11,85\n30M,13,85\n3/52,13,95\n");
    let read: Vec<_> =
        samples.iter().map(|sample| (sample.age_years.unwrap(), sample.sex.map(|sex| sex.key()))).collect();
    let (female, male) = (Some("female"), Some("male"));
    assert_eq!(read, [(25.0, female), (0.5, male), (0.5, female), (30.0, male), (0.057, None)]);
}
