use hemalens_clinic::screening::{Finding, Rules};
use hemalens_lab::Analyte::Mcv;

use crate::adult;

fn edited(from: &str, to: &str) -> Result<Rules, String> {
    assert!(Rules::BUILT_IN.contains(from));
    Rules::from_toml(&Rules::BUILT_IN.replace(from, to)).map_err(|error| error.to_string())
}

#[test]
fn the_built_in_file_and_a_saved_one_of_format_1_open() {
    assert_eq!(&Rules::from_toml(Rules::BUILT_IN).unwrap(), Rules::built_in());
    let saved = Rules::from_toml(include_str!("saved/rules-1.toml")).unwrap();
    assert_eq!(saved.index_limits(&adult(&[])), Some((80.0, 27.0)));
}

#[test]
fn edited_rules_apply_and_say_so() {
    let rules = edited("mcv = 80", "mcv = 82").unwrap();
    assert_eq!(rules.assess(&adult(&[(Mcv, 81.0)]), false).finding(), Some(Finding::PossibleCarrier));
    assert!(rules.title().to_string().ends_with("edited locally"));
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("mcv = 80", "mcv = 8.0", "`indices.mcv` is 8"),
        ("women = 12", "women = 120", "`anemia.women` is 120"),
        ("hba2_trait_from = 4.0", "hba2_trait_from = nan", "`beta.hba2_trait_from` is NaN"),
        ("from_age = 12, mcv", "from_age = 3, mcv", "`indices` needs"),
        ("mcv_above", "mvc_above", "unknown field `mvc_above`"),
        ("format_version = 1", "format_version = 2\nnew_key = 1", "format version 2"),
    ];
    for (from, to, message) in cases {
        assert!(edited(from, to).unwrap_err().contains(message), "{to}");
    }
}
