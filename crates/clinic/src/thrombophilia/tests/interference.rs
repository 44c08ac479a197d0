use super::*;

const RESULTS: &str = "lupus_anticoagulant=negative protein_c=100 protein_c_chromogenic=100 protein_s=100 \
                       free_protein_s=100 antithrombin=100 antithrombin_xa=100 antithrombin_iia=100 apc_ratio=3 \
                       acl_igg=3 acl_igm=3 b2gp1_igg=3 b2gp1_igm=3 factor_v_leiden=normal f2_g20210a=normal";

fn spoiled(assessment: &Assessment) -> Vec<&'static str> {
    let spoiled = assessment.results.iter().filter(|result| result.verdict == Verdict::Spoiled);
    let mut columns: Vec<_> = spoiled.map(|result| result.topic.key()).collect();
    columns.sort_unstable();
    columns
}

/// Every cell: what a row does not list, the DNA tests and the ELISAs among them, must stay interpretable.
#[test]
fn each_condition_spoils_its_tests_and_no_others() {
    const C: &str = "protein_c protein_c_chromogenic";
    const S: &str = "protein_s free_protein_s";
    const AT: &str = "antithrombin antithrombin_xa antithrombin_iia";
    const LA: &str = "lupus_anticoagulant";
    let table: [(&str, &[&str]); 17] = [
        ("anticoagulant=none", &[]),
        ("anticoagulant=aspirin_100_mg", &[]),
        ("anticoagulant=rivaroxaban", &[LA, "protein_c protein_s antithrombin antithrombin_xa apc_ratio"]),
        ("anticoagulant=dabigatran", &[LA, "protein_c protein_s antithrombin antithrombin_iia apc_ratio"]),
        ("anticoagulant=warfarin", &[LA, C, S]),
        ("anticoagulant=enoxaparin", &[LA, AT]),
        ("anticoagulant=warfarin_+_LMWH", &[LA, C, S, AT]),
        ("anticoagulant=aspirin,_some_new_drug", &[LA, C, S, AT, "apc_ratio"]),
        ("pregnant=yes", &[LA, S, AT, "apc_ratio"]),
        ("estrogen=yes", &[LA, S, AT, "apc_ratio"]),
        ("acute_thrombosis=yes", &[LA, C, S, AT, "apc_ratio"]),
        ("liver_disease=yes", &[C, S, AT]),
        ("liver_disease=suspected", &[C, S, AT]),
        ("dic=yes", &[C, S, AT]),
        ("nephrosis=yes", &[AT]),
        ("lupus_anticoagulant=positive", &["apc_ratio"]),
        ("age_years=0.5", &[C, S, AT]),
    ];
    for (condition, expected) in table {
        let mut expected: Vec<_> = expected.iter().flat_map(|columns| columns.split(' ')).collect();
        expected.sort_unstable();
        assert_eq!(spoiled(&assess(&[&format!("{FIRST} {RESULTS} {condition}")])), expected, "{condition}");
    }
}

#[test]
fn a_spoiled_result_is_neither_normal_nor_a_deficiency() {
    for level in ["protein_c=30", "protein_c=100"] {
        let assessment = patient("anticoagulant=warfarin", level, level);
        assert_eq!(
            (assessment.finding, assessment.hereditary.grade),
            (Finding::Incomplete, Grade::Undetermined)
        );
        assert!(assessment.next_steps()[0].to_string().contains("2 weeks after the last dose"));
    }
    let off_the_drug = format!("anticoagulant=none {RESULTS}");
    assert_eq!(patient("anticoagulant=warfarin", "protein_c=30", &off_the_drug).finding, Finding::NoEvidence);
}

#[test]
fn the_laboratorys_assay_frees_a_plain_column() {
    let rules = edited_rules("# antithrombin = \"xa\"", "antithrombin = \"iia\"");
    assert!(spoiled(&assess_by(&rules, &["anticoagulant=apixaban antithrombin=100"])).is_empty());
    assert_eq!(spoiled(&assess_by(&rules, &["anticoagulant=dabigatran antithrombin=100"])), ["antithrombin"]);
}

#[test]
fn a_blank_does_not_end_a_condition() {
    let later = format!("{SECOND} protein_s=40");
    for (earlier, is_spoiled) in [
        ("collected_at=2020-01-01 anticoagulant=warfarin", true),
        ("anticoagulant=warfarin", true),
        ("collected_at=2025-06-01 anticoagulant=warfarin", false),
        ("collected_at=2025-01-01 pregnant=yes", true),
        ("collected_at=2023-01-01 pregnant=yes", false),
        ("vte_date=2025-02-13", true),
        ("vte_date=2025-02-12", false),
        ("vte_date=2025-03-27", false),
    ] {
        assert_eq!(!spoiled(&assess(&[earlier, &later])).is_empty(), is_spoiled, "{earlier}");
    }
}
