use hemalens_lab::{ErrorKind, Table, TableSamples};

use super::*;

fn table(text: &str) -> Result<Table> {
    hemalens_lab::read_table(&Input::bytes("cohort.csv", text.as_bytes()), &Default::default(), usize::MAX)
}

#[test]
fn any_table_is_found_below_its_titles() {
    let content = |table: Table| {
        format!("{:?} {:?}", table.headers(), [0, 1, 2].map(|at| table.texts(at).collect::<Vec<_>>()))
    };
    let clean = content(table("dose,weight,label\n1.5,70,a\n2,81,b\n").unwrap());
    for above in [
        "Trial report,,\n,,\n",
        "# Exported: today\n# Source: ward\n",
        "Details,Values,\n",
        "Report, March\n",
    ] {
        assert_eq!(
            content(table(&format!("{above}dose,weight,label\n1.5,70,a\n2,81,b\n")).unwrap()),
            clean,
            "{above}"
        );
    }
    assert_eq!(table(",a,b\nx,u,v\ny,u,v\n").unwrap().headers(), ["column 1", "a", "b"]);
    assert_eq!(table("0,1,2\n5,6,7\n").unwrap().row_count(), 1);
    assert_eq!(table("label\nyes\nno\n").unwrap().row_count(), 2);
}

#[test]
fn errors_name_the_row_as_an_editor_numbers_it() {
    for end in ["\n", "\r\n"] {
        let cohort = table(&"Title\n\na,b\n1,2\n\n3,x\n4,5\n".replace('\n', end)).unwrap();
        assert_eq!(
            cohort.error(1, 1, "\"x\" is odd".into()).to_string(),
            "cohort.csv, row 6, column \"b\": \"x\" is odd"
        );
    }
    assert_has(&table("a,b\n1,2\n3,4,5\n6,7\n").unwrap_err().to_string(), "row 3: has 3 cells");
    assert_has(&table("a,b\n1,5,2,5\n3,5,4,5\n6,5,7,5\n").unwrap_err().to_string(), "decimal comma");
    assert_has(
        &table("Label,b\nx,2\n").unwrap().require("lable").unwrap_err().to_string(),
        "did you mean \"Label\"",
    );
}

#[test]
fn analytes_come_in_the_products_units() {
    let cohort = table("f,HGB,Ferritin,Age\n1,116,<5,6M\n2,133,40,31\n3,?,x,\n").unwrap();
    let samples = TableSamples::new(&cohort, &ReadOptions::default()).unwrap();
    assert_eq!((samples.columns[1].field, samples.columns[1].unit.as_deref()), (Some("hb"), Some("g/L")));
    let mut read = Vec::new();
    samples.for_each(0..3, |_, sample| {
        read.push((sample.measured(hemalens_lab::Analyte::Hb), sample.age_years))
    });
    assert_eq!(read, [(Some(11.6), Some(0.5)), (Some(13.3), Some(31.0)), (None, None)]);
}

#[test]
fn a_table_in_memory_is_read_as_a_file_is() {
    let row = Input::row("frame", &[("hb", "11.6"), ("mcv", "63.4"), ("mch", "")]).unwrap();
    let samples = hemalens_lab::read(&[row], &ReadOptions::default()).unwrap().into_samples().unwrap();
    assert_eq!(samples.iter().map(results).collect::<Vec<_>>(), ["hb=11.6 mcv=63.4"]);
}

#[test]
fn an_endless_line_is_refused() {
    let endless = "x".repeat(17 << 20);
    for start in ["id,hb\n1,", "MSH|^~\\&|", "H|\\^&|"] {
        let error = open(&[format!("{start}{endless}")], &ReadOptions::default()).err().unwrap();
        assert_eq!(error.kind, ErrorKind::TooLarge, "{error}");
    }
}
