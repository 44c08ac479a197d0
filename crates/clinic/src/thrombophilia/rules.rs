//! The laboratory's limits and the interference table, as `rules.toml` states and explains them.

use std::collections::BTreeMap;

use hemalens_wording::{Message, Value, Wording};
use serde::Deserialize;

use super::terms::{Assay, Condition, Grade, Test};
use crate::rules_file::{RulesError, from_file, in_range};

/// A checked set of thrombophilia rules.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    format_version: i64,
    name: String,
    version: String,
    pub(super) acute_weeks: u8,
    pub(super) repeat_low_weeks: u8,
    pub(super) lower_limits: LowerLimits,
    #[serde(default)]
    pub(super) assays: BTreeMap<Test, Assay>,
    pub(super) antibodies: Antibodies,
    pub(super) grades: Grades,
    pub(super) retest: BTreeMap<Condition, Words>,
    pub(super) interference: Vec<Interference>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LowerLimits {
    pub antithrombin: f64,
    pub protein_c: f64,
    pub protein_s_male: f64,
    pub protein_s_female: f64,
    pub apc_ratio: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Antibodies {
    pub moderate_from: f64,
    pub high_from: f64,
    pub negative_up_to: f64,
    #[serde(default)]
    pub percentile_99: BTreeMap<Test, f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Grades {
    pub scheme: Words,
    pub protein_c: Grade,
    pub protein_s: Grade,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Interference {
    pub conditions: Vec<Condition>,
    pub tests: Vec<Test>,
    pub assay: Option<Assay>,
    pub effect: Words,
}

/// Words of a rules file. Those that it has from the built-in one are the catalog's, so that a wording replaces them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub(super) struct Words(pub Value);

impl From<String> for Words {
    fn from(text: String) -> Self {
        let codes = Wording::english().codes().filter(|(section, _)| *section == "thrombophilia_rule");
        let known = codes
            .map(|(_, key)| Message::new("thrombophilia_rule", key))
            .find(|message| message.to_string() == text);
        Self(known.map_or_else(|| text.into(), Value::from))
    }
}

from_file!(Rules, include_str!("rules.toml"), format_version = 1);

impl Rules {
    /// Catches a limit in the wrong unit or a method under the wrong test, which would pass a defect as normal.
    fn check(&self) -> Result<(), RulesError> {
        let (limits, antibodies) = (&self.lower_limits, &self.antibodies);
        in_range("lower_limits.antithrombin", limits.antithrombin, 20.0..=120.0)?;
        in_range("lower_limits.protein_c", limits.protein_c, 20.0..=120.0)?;
        in_range("lower_limits.protein_s_male", limits.protein_s_male, 20.0..=120.0)?;
        in_range("lower_limits.protein_s_female", limits.protein_s_female, 20.0..=120.0)?;
        in_range("lower_limits.apc_ratio", limits.apc_ratio, 0.5..=5.0)?;
        in_range("antibodies.high_from", antibodies.high_from, 1.0..=5000.0)?;
        in_range("antibodies.moderate_from", antibodies.moderate_from, 1.0..=antibodies.high_from)?;
        in_range("antibodies.negative_up_to", antibodies.negative_up_to, 0.0..=antibodies.moderate_from)?;
        for &percentile in antibodies.percentile_99.values() {
            in_range("antibodies.percentile_99", percentile, 0.0..=antibodies.high_from)?;
        }
        let require =
            |holds: bool, key, problem| holds.then_some(()).ok_or(RulesError::Invalid { key, problem });
        require(
            antibodies.percentile_99.keys().all(|test| test.is_titer()),
            "antibodies.percentile_99",
            "takes acl_igg, acl_igm, b2gp1_igg and b2gp1_igm",
        )?;
        let methods = "takes xa or iia for antithrombin, chromogenic or clotting for protein_c, \
                       and antigen or clotting for protein_s";
        require(self.assays.iter().all(|(test, assay)| assay.measures(*test)), "assays", methods)?;
        let fits = |entry: &Interference| {
            entry.assay.is_none_or(|assay| entry.tests.iter().all(|&t| assay.measures(t)))
        };
        require(self.interference.iter().all(fits), "interference.assay", methods)?;
        let grades = [self.grades.protein_c, self.grades.protein_s];
        require(grades.iter().all(|grade| *grade >= Grade::Low), "grades", "takes \"high\" or \"low\"")
    }
}
