use hemalens_clinic::couple::{Condition, Outlook, Partner, STATES, StateError, Test};
use hemalens_lab::Analyte::*;
use hemalens_lab::Sample;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::findings::any_sample;
use crate::{adult, assess};

fn stated(text: &str) -> Partner {
    text.parse().unwrap()
}

fn screened(sample: &Sample) -> Partner {
    Partner::screened(&assess(sample))
}

/// The conditions that are possible, with their least and greatest chance in percent.
fn risks(first: &Partner, second: &Partner) -> String {
    let possible = Outlook::of(first, second).risks.into_iter().filter(|risk| risk.max > 0.0);
    let shown =
        possible.map(|risk| format!("{} {}-{}", risk.condition.key(), risk.min * 100.0, risk.max * 100.0));
    shown.collect::<Vec<_>>().join(", ")
}

#[test]
fn stated_genotypes_follow_mendel() {
    let cases = [
        ("alpha0", "alpha0", "hb_barts_hydrops 25-25"),
        ("alpha0", "alpha-plus", "hb_h_disease 25-25"),
        ("alpha0", "alpha-nondeletional", "hb_h_disease 25-25"),
        ("alpha0", "alpha-plus-homozygous", "hb_h_disease 50-50"),
        ("hb-h", "hb-h", "hb_barts_hydrops 25-25, hb_h_disease 50-50"),
        ("alpha-plus-homozygous", "alpha-plus-homozygous", ""),
        ("alpha-two-gene", "alpha0", "hb_barts_hydrops 0-25, hb_h_disease 0-50"),
        ("beta", "beta", "beta_thalassemia 25-25"),
        ("beta+alpha0", "HB_E + alpha0", "hb_barts_hydrops 25-25, hb_e_beta_thalassemia 25-25"),
        ("beta", "hb-e+hb-e", "hb_e_beta_thalassemia 50-50"),
        ("lepore", "delta-beta", "beta_thalassemia 25-25"),
        ("beta", "hpfh", "beta_thalassemia 25-25"),
        ("hb-s+hb-c", "hb-s", "sickle_cell_disease 50-50"),
        ("hb-s", "hb-o-arab", "sickle_cell_disease 25-25"),
        ("hb-c", "hb-d", "specialist_review 25-25"),
        ("hb-e", "hb-e", ""),
        ("hb-s", "hpfh", ""),
        ("none", "untested", ""),
    ];
    for (first, second, expected) in cases {
        assert_eq!(risks(&stated(first), &stated(second)), expected, "{first} with {second}");
    }
}

#[test]
fn a_mild_pair_is_named() {
    let outlook = Outlook::of(&stated("hb-e"), &stated("hb-e"));
    assert!(outlook.risks.iter().any(|risk| {
        outlook.next_step(risk, &["A".into(), "B".into()]).iter().any(|step| step.to_string().contains("E/E"))
    }));
}

#[test]
fn impossible_states_are_refused() {
    for text in ["alpha0+alpha0", "beta+beta+hb-s", "hb-h+alpha-plus", "alpha-two-gene+alpha0"] {
        assert_eq!(text.parse::<Partner>(), Err(StateError::Impossible(text.into())));
    }
    assert_eq!("beta+alfa".parse::<Partner>(), Err(StateError::Unknown("alfa".into())));
}

#[test]
fn a_normal_count_does_not_clear_the_partner_of_a_beta_carrier() {
    let outlook = Outlook::of(&stated("beta"), &screened(&adult(&[])));
    for condition in [Condition::SickleCellDisease, Condition::HbEBetaThalassemia, Condition::BetaThalassemia]
    {
        let risk = outlook.risks.iter().find(|risk| risk.condition == condition).unwrap();
        assert_eq!((risk.min, risk.max, risk.tests), (0.0, 0.25, [None, Some(Test::Hplc)]));
    }
    let with = |fractions| risks(&stated("beta"), &screened(&adult(fractions)));
    assert_eq!(with(&[(Hba, 96.0), (Hba2, 2.6), (Hbf, 0.4)]), "");
    assert!(with(&[(Hba2, 2.6), (Hbf, 0.4)]).contains("sickle_cell_disease 0-25"));
}

#[test]
fn alpha_zero_may_hide_behind_beta_trait_until_dna_says_otherwise() {
    let carrier = screened(&adult(&[(Mcv, 64.0), (Mch, 20.0), (Hba2, 5.2), (Hbf, 1.0)]));
    assert_eq!(risks(&carrier, &stated("alpha0")), "hb_barts_hydrops 0-25, hb_h_disease 0-50");
    for dna in ["beta", "none"] {
        assert_eq!(
            risks(&carrier.clone().with_dna(stated(dna)), &stated("beta+alpha0")),
            "beta_thalassemia 25-25"
        );
    }
}

#[test]
fn an_unnamed_variant_or_a_transplant_is_never_zero() {
    assert!(
        risks(&screened(&adult(&[(HbUnknown, 35.0)])), &stated("hb-s")).contains("specialist_review 0-25")
    );
    let transplanted = Sample { transplant: true, ..adult(&[(Hba2, 2.6), (Hbf, 0.4)]) };
    assert!(risks(&screened(&transplanted), &stated("beta")).contains("beta_thalassemia 0-50"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(3), ..Default::default() })]
    #[test]
    fn the_order_of_partners_does_not_matter(sample in any_sample(), state in 0..STATES.len()) {
        let (first, second) = (screened(&sample), stated(STATES[state].key));
        prop_assert_eq!(risks(&first, &second), risks(&second, &first));
        for risk in Outlook::of(&first, &second).risks {
            prop_assert!(risk.min <= risk.max);
            prop_assert_eq!(risk.min < risk.max, risk.tests != [None, None]);
        }
    }
}
