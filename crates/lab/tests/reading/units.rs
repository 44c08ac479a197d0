use hemalens_lab::Analyte::{Ferritin, Hb, Hba2, Hbf};

use super::*;

const COUNT: &str = "rbc=5 hb=12 hct=37.5 mcv=75 mch=24 mchc=32 rdw_cv=15";

#[test]
fn units_are_inferred_from_the_values() {
    for row in ["5,12,37.5,75,24,32,15", "500,120,0.375,75,24,320,0.15", "5000000,12,37.5,75,24,320,15"] {
        assert_eq!(results(&only(read(format!("RBC,HGB,HCT,MCV,MCH,MCHC,RDW\n{row}\n")))), COUNT);
    }
    let molar = only(read("RBC,HGB,HCT,MCV,MCH,MCHC\n5,7.45,0.375,75,1.489,19.86\n"));
    assert_eq!(results(&molar), "rbc=5 hb=12.0049 hct=37.5 mcv=75 mch=23.9937 mchc=32.0024");
    assert_has(&notes("HGB,MCV\n120,75\n"), "Hb in g/L");
}

#[test]
fn scaled_integers_are_read_with_their_flag_columns() {
    let sample = only(read("RBC(10^4/uL),RBC/M,HGB(g/L),HGB/M,MCV(10^(-1)fL),MCV/M\n500,,120,*,750,-\n"));
    assert_eq!(results(&sample), "rbc=5 hb=12 mcv=75");
    assert_warns(&sample, "Hb is marked as doubtful");
}

#[test]
fn low_hemoglobin_is_molar_only_on_evidence() {
    assert_eq!(column(&read("Hb,RBC,MCV,MCH\n8,4.5,88,29\n"), Hb), [Some(8.0)]);
    assert_eq!(column(&read("Hb,HCT\n7,22\n8,25\n"), Hb), [Some(7.0), Some(8.0)]);
    assert_eq!(column(&read("Hb,HCT\n7,34\n8,39\n9,44\n"), Hb)[0], Some(11.2798));
    let unclear = "Hb,MCV\n7.2,64\n8.1,88\n";
    assert_has(&refusal(unclear), "column \"Hb\": hemoglobin may be in g/dL or mmol/L");
    assert_eq!(column(&read_with(&[unclear], r#"{"units": {"hb": "mmol/l"}}"#), Hb)[0], Some(11.6021));
}

#[test]
fn a_label_gives_way_only_to_what_the_values_show() {
    for row in ["Hb (g/L),HCT\n13.4,40", "Hb (g/dL),HCT\n134,40", "Hb (g/mL),HCT\n13.4,40"] {
        let sample = only(read(row));
        assert_eq!(sample.measured(Hb), Some(13.4), "{row}");
        assert_warns(&sample, "is labeled");
    }
    assert_eq!(results(&only(read("Hb (g/L),HCT\n24,8\n"))), "hb=2.4 hct=8");
    assert_eq!(results(&only(read("MCV,MCH,MCHC (g/dL)\n75,24,316\n"))), "mcv=75 mch=24 mchc=unreadable");
    assert_warns(&only(read("MCV,Ferritin (mg/L)\n75,0.02\n")), "unknown unit \"mg/L\"; state its unit");
}

#[test]
fn percentages_stored_as_fractions_are_found_out() {
    let samples = read("HbA2 (%),HbF (%)\n0.052,0.008\n0.027,0.003\n");
    assert_eq!((samples[0].measured(Hba2), samples[0].measured(Hbf)), (Some(5.2), Some(0.8)));
    assert_eq!(results(&only(read("HbA2,HbF\n2.7,0.3\n"))), "hba2=2.7 hbf=0.3");
    assert_eq!(results(&only(read("HbA2,HbF\n0.052,0.3\n"))), "hba2=5.2 hbf=0.3");
    assert_eq!(results(&only(read("HbA2,HbF\n3.4999999999999996,0\n"))), "hba2=3.5 hbf=0");
}

#[test]
fn a_column_of_units_converts_row_by_row() {
    let samples =
        read("MCV,Ferritin,Ferritin unit\n70,100,pmol/L\n70,100,ng/mL\n70,\"1,200\",ng/mL\n70,1.5,ng/mL\n");
    assert_eq!(column(&samples, Ferritin), [44.5, 100.0, 1200.0, 1.5].map(Some));
}
