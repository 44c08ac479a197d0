use super::Grade::*;
use super::*;

#[test]
fn genotypes_and_their_grades() {
    for (genes, grade) in [
        ("", NoneFound),
        ("factor_v_leiden=heterozygous", Low),
        ("f2_g20210a=G/A", Low),
        ("factor_v_leiden=homozygous", High),
        ("f2_g20210a=homozygous", High),
        ("factor_v_leiden=homozygous_wild_type", NoneFound),
        ("factor_v_leiden=het f2_g20210a=het", High),
        ("factor_v_leiden=positive f2_g20210a=yes", High),
        ("factor_v_leiden=", Undetermined),
        ("factor_v_leiden=+/-", Undetermined),
        ("apc_ratio=2", NoneFound),
        ("apc_ratio=1.99", Undetermined),
        ("apc_ratio=1.5 factor_v_leiden=het", Low),
    ] {
        assert_eq!(patient("", genes, "").hereditary.grade, grade, "{genes}");
    }
}

#[test]
fn an_open_genotype_is_followed_up() {
    for (first, second, asked) in [
        ("factor_v_leiden=positive", "", "zygosity"),
        ("factor_v_leiden=het", "factor_v_leiden=normal", "differ"),
        ("factor_v_leiden= apc_ratio=1.5", "", "suggests this mutation"),
    ] {
        assert!(patient("", first, second).next_steps()[0].to_string().contains(asked), "{first}");
    }
}

#[test]
fn a_deficiency_takes_two_values_below_the_limit() {
    for (key, sex, limit) in [
        ("antithrombin", "female", 80.0),
        ("protein_c", "female", 70.0),
        ("protein_s", "male", 70.0),
        ("protein_s", "female", 55.0),
    ] {
        let (sex, at_limit, low) =
            (format!("sex={sex}"), format!("{key}={limit}"), format!("{key}={}", limit - 0.1));
        assert_eq!(patient(&sex, &at_limit, &at_limit).hereditary.grade, NoneFound);
        assert_eq!(patient(&sex, &low, &low).hereditary.grade, High);
        assert_eq!(patient(&sex, &low, &at_limit).hereditary.grade, NoneFound);
        assert_eq!(patient(&sex, &at_limit, &low).hereditary.grade, Undetermined);
        assert_eq!(patient(&sex, &low, &format!("{low} {FIRST}")).hereditary.grade, Undetermined);
        let once = patient(&sex, &low, "");
        assert_eq!(once.finding, Finding::PossibleDefect);
        assert_eq!(once.repeat_from(), "2025-01-29".parse().ok());
    }
}

#[test]
fn protein_s_between_the_limits_needs_the_sex() {
    assert_eq!(patient("sex=", "protein_s=60", "protein_s=60").hereditary.grade, Undetermined);
    assert_eq!(patient("sex=", "protein_s=50", "protein_s=50").hereditary.grade, High);
}

#[test]
fn the_scheme_grades_proteins_c_and_s_and_is_named() {
    assert!(
        patient("", "protein_c=40", "protein_c=40").hereditary.defects[0]
            .basis
            .to_string()
            .contains("Croles")
    );
    let rules = edited_rules("protein_c = \"high\"", "protein_c = \"low\"");
    assert_eq!(patient_by(&rules, "", "protein_c=40", "protein_c=40").hereditary.grade, Low);
}
