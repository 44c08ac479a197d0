//! Recipes: what a study tries and how it validates, as TOML that a user can print, edit and run.
//!
//! A [`Recipe`] is the file as written. [`candidates`] turns it into checked learners and steps.

pub(crate) mod candidates;
mod grid;

use std::path::Path;

use hemalens_lab::quoted;
use hemalens_learn::CalibrationMethod;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{listed, nearest, require};
use crate::{Categories, Error, Result};

const BUILT_IN: [(&str, &str); 5] = [
    ("standard", include_str!("built_in/standard.toml")),
    ("alpha-stacking", include_str!("built_in/alpha-stacking.toml")),
    ("beta-resampling", include_str!("built_in/beta-resampling.toml")),
    ("kernels", include_str!("built_in/kernels.toml")),
    ("thrombophilia", include_str!("built_in/thrombophilia.toml")),
];
const MOST_SPLITS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// [`Self::FORMAT`].
    #[serde(default = "first_format")]
    pub format_version: u32,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub cohort: CohortRules,
    #[serde(default)]
    pub validation: Validation,
    #[serde(default)]
    pub decision: Decision,
    /// Come first for every model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<toml::Table>,
    /// Every model is tried after each variant's steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Variant>,
    pub models: Vec<ModelEntry>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub card: CardText,
}

/// Defaults for the options of the same names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CohortRules {
    pub features: Vec<String>,
    /// Left out where the table has them, unless they are named as features.
    pub drop: Vec<String>,
    pub complete_rows: bool,
    pub categories: Categories,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Validation {
    pub folds: usize,
    /// One random split for each repeat, in place of folds.
    pub test_share: Option<f64>,
    pub repeats: usize,
    /// The seeds of the first repeats. Later ones derive theirs from the first.
    pub seeds: Vec<u64>,
    pub inner_folds: usize,
    /// One random inner split, in place of inner folds.
    pub inner_test_share: Option<f64>,
    /// Chooses among settings and among models.
    pub score: Score,
    /// Whether to work out the learning curve, SHAP summary and decision boundary.
    pub insights: bool,
}

impl Default for Validation {
    fn default() -> Self {
        Self {
            folds: 5,
            test_share: None,
            repeats: 1,
            seeds: vec![42],
            inner_folds: 3,
            inner_test_share: None,
            score: Score::LogLoss,
            insights: true,
        }
    }
}

/// With more than two classes, AUC and F1 are means over the classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Score {
    LogLoss,
    Brier,
    Auc,
    F1,
    Accuracy,
    BalancedAccuracy,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Decision {
    pub calibration: Calibrate,
    pub threshold: Threshold,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Calibrate {
    None,
    #[default]
    Sigmoid,
    Isotonic,
}

impl Calibrate {
    pub(crate) fn method(self) -> Option<CalibrationMethod> {
        match self {
            Self::None => None,
            Self::Sigmoid => Some(CalibrationMethod::Sigmoid),
            Self::Isotonic => Some(CalibrationMethod::Isotonic),
        }
    }
}

/// From which probability a row is called positive. More than two classes need none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "expected a probability, \"best-f1\", \"screening\" or { sensitivity = 0.95 }"
)]
pub enum Threshold {
    #[default]
    BestF1,
    /// The best F1, lowered where that would miss more than one case in twenty.
    Screening,
    Sensitivity(f64),
    #[serde(untagged)]
    Fixed(f64),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub name: String,
    #[serde(default)]
    pub steps: Vec<toml::Table>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelEntry {
    /// Unless given, the learner's.
    pub name: Option<String>,
    pub learner: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<toml::Table>,
    /// For `stack` and `vote`: the names of earlier models.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// Keeps a member of a stack or vote from being reported or selected itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub member_only: bool,
    /// Tries only so many settings of the grid, drawn at random.
    pub random_settings: Option<usize>,
    /// The settings that are not tuned.
    #[serde(flatten)]
    pub settings: toml::Table,
    /// A table of lists, whose every combination is tried, or a list of such tables.
    pub grid: Option<toml::Value>,
}

impl ModelEntry {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.learner)
    }
}

/// Goes into the model's card.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CardText {
    pub name: String,
    pub description: String,
    pub credit: String,
    pub license: String,
    pub limits: Vec<String>,
}

fn first_format() -> u32 {
    1
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Default for Recipe {
    fn default() -> Self {
        Self::built_in("standard").expect("the built-in recipes are valid")
    }
}

impl Recipe {
    pub const FORMAT: u32 = 1;

    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A built-in recipe's file, with its comments.
    pub fn built_in_text(name: &str) -> Result<&'static str> {
        let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, text)| *text).ok_or_else(|| {
            let names = listed(Self::built_in_names());
            Error::invalid(format!(
                "there is no recipe {}; give a .toml file or one of {names}",
                quoted(name)
            ))
        })
    }

    pub fn built_in(name: &str) -> Result<Self> {
        Self::from_toml(Self::built_in_text(name)?)
    }

    /// A built-in recipe by its name, or else a file by its path.
    pub fn load(name: &Path) -> Result<Self> {
        let built_in = Self::built_in(&name.to_string_lossy());
        if built_in.is_ok() || (name.extension().is_none() && !name.exists()) {
            return built_in;
        }
        let text = std::fs::read_to_string(name).map_err(Error::file(name))?;
        let mut recipe = Self::from_toml(&text).map_err(|error| error.within(name.display()))?;
        if recipe.name.is_empty() {
            recipe.name = name.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(recipe)
    }

    /// Reads a recipe, and checks all of it that does not depend on a cohort.
    pub fn from_toml(text: &str) -> Result<Self> {
        let refuse = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.as_bytes().get(..span.start)).unwrap_or_default();
            let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
            Error::invalid(format!("line {line}: {}", with_nearest(error.message(), &[])))
        };
        let table: toml::Table = toml::from_str(text).map_err(refuse)?;
        let format = table.get("format_version").and_then(toml::Value::as_integer).unwrap_or(1);
        require!(
            format <= Self::FORMAT.into(),
            "this recipe has format version {format}, from a later release of hemalens; this one reads version \
             {}, so update hemalens",
            Self::FORMAT
        );
        let recipe: Self = toml::from_str(text).map_err(refuse)?;
        recipe.check()?;
        candidates::of(&recipe, 0)?;
        Ok(recipe)
    }

    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a recipe is plain data")
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Validation { folds, repeats, inner_folds, test_share, inner_test_share, .. } = self.validation;
        require!(folds >= 2, "there must be at least 2 folds, not {folds}");
        require!((2..=100).contains(&inner_folds), "`inner_folds` must be from 2 to 100, not {inner_folds}");
        require!(repeats >= 1, "there must be at least 1 repeat");
        let splits = repeats.saturating_mul(if test_share.is_some() { 1 } else { folds });
        require!(
            splits <= MOST_SPLITS,
            "folds and repeats give {splits} splits, and the limit is {MOST_SPLITS}"
        );
        require!(!self.validation.seeds.is_empty(), "`seeds` needs at least one seed");
        let threshold = match self.decision.threshold {
            Threshold::BestF1 | Threshold::Screening => ("threshold", None),
            Threshold::Sensitivity(share) => ("sensitivity", Some(share)),
            Threshold::Fixed(share) => ("threshold", Some(share)),
        };
        let shares = [("test_share", test_share), ("inner_test_share", inner_test_share), threshold];
        for (key, share) in shares.into_iter().filter_map(|(key, share)| Some((key, share?))) {
            require!(share > 0.0 && share < 1.0, "`{key}` must lie between 0 and 1, not {share}");
        }
        require!(!self.models.is_empty(), "the recipe has no [[models]]");
        Ok(())
    }
}

/// Reads a learner or a step. `other_keys` are those that the recipe also allows beside its settings.
fn read_table<T: DeserializeOwned>(table: toml::Table, other_keys: &[&str]) -> Result<T> {
    let read = |table: toml::Table| table.try_into::<T>().map_err(|error| error.message().to_owned());
    read(table.clone()).map_err(|fault| {
        // Serde does not say whose value is wrong, but the fault goes away with that key.
        let is_at_fault = |key: &&String| {
            let others = table.clone().into_iter().filter(|(other, _)| other != *key).collect();
            read(others).err().is_none_or(|left| left != fault)
        };
        let key = table.keys().filter(|key| !matches!(key.as_str(), "learner" | "step")).find(is_at_fault);
        Error::invalid(match key.filter(|_| !fault.starts_with("unknown field")) {
            Some(key) => format!("`{key}`: {}", with_nearest(&fault, &[])),
            None => with_nearest(&fault, other_keys),
        })
    })
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`" to name the nearest.
fn with_nearest(message: &str, other_keys: &[&str]) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let (what, others) = match message.split(' ').take(2).collect::<Vec<_>>()[..] {
        ["unknown", "field"] => ("key", other_keys),
        ["unknown", "variant"] => ("choice", &[][..]),
        _ => return message.trim().to_owned(),
    };
    let typed = names.next().unwrap_or_default();
    let known: Vec<&str> = names.chain(others.iter().copied()).collect();
    match nearest(typed, known.iter().copied()) {
        Some(near) => {
            format!("unknown {what} `{typed}`; the nearest is `{near}` (there are {})", known.join(", "))
        }
        None => format!("unknown {what} `{typed}`"),
    }
}
