use hemalens_lab::{Answer, Interpretation, MessageFormat, MessageWriter, SampleColumns};
use hemalens_table::{Cell, FileWriter, RowFormat, RowWriter};

use super::*;

fn samples() -> Vec<Sample> {
    let mut samples = read(
        "id;patient_id;sex;age;date;origin;pregnant;gestation;transfused;transplant;control_run;hb;mcv;ferritin;hbs;hb_o_arab\n\
         \"=1+1|^~\\&<b>\";P 1;F;27.5;2026-03-02 09:00;Thaï;yes;12;2026-01-05;no;no;11.6;065.8;<5;present;0\n\
         0100;;M;;2026-03-02T09:00:00-03:30;;;;yes;yes;no;14;88;;;\n\
         \"a\nb\";;;;;;;;;;yes;6;junk;;;\n",
    );
    samples.iter_mut().for_each(|sample| sample.warnings.clear());
    samples[0].origin = Some(["Thaï & Lao"; 30].join(" "));
    samples
}

fn assert_reads_back(file: Vec<u8>) {
    let mut again = read(&file);
    again.iter_mut().for_each(|sample| (sample.warnings, sample.filing) = Default::default());
    assert_eq!(again, samples(), "{}", String::from_utf8_lossy(&file));
}

#[test]
fn messages_read_back_the_same() {
    let interpretations = [
        ("ferritin", Cell::from("low | 5")),
        ("mcv", Cell::from(0.93)),
        ("refer", true.into()),
        ("none", Cell::Empty),
    ];
    let interpretations =
        interpretations.map(|(code, value)| Interpretation { code, label: code, value, mark: None });
    let answer = Answer { interpretations: interpretations.into(), ..Answer::default() };
    for format in [MessageFormat::Hl7, MessageFormat::Fhir] {
        let mut file = Vec::new();
        let mut writer = MessageWriter::new(&mut file, format);
        samples().iter().for_each(|sample| writer.write(sample, &answer).unwrap());
        writer.finish().unwrap();
        assert_reads_back(file);
    }
}

#[test]
fn rows_read_back_the_same() {
    let columns = SampleColumns::of(&samples());
    for format in [RowFormat::Csv, RowFormat::Tsv, RowFormat::Xlsx, RowFormat::Parquet, RowFormat::Arrow] {
        let mut file = Vec::new();
        let mut writer = FileWriter::new(&mut file, format, &columns.schema(Default::default())).unwrap();
        let mut block = writer.block();
        samples().iter().for_each(|sample| columns.put(sample, &mut block));
        writer.append(block).unwrap();
        writer.finish().unwrap();
        assert_reads_back(file);
    }
}
