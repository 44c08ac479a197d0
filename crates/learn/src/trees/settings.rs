//! The settings of the tree learners, under scikit-learn's and XGBoost's names and defaults.

use serde::{Deserialize, Serialize};

use super::amounts::{Amount, MaxFeatures};
use crate::{ClassWeight, Result, check_setting};

/// The most trees, or boosting rounds, of one model.
const MOST_ESTIMATORS: usize = 1_000_000;

/// How a classification tree measures the mix of classes in a node.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Criterion {
    #[default]
    Gini,
    #[serde(alias = "log_loss")]
    Entropy,
}

/// The limits on one tree, for a table of a given size.
#[derive(Debug, Clone, PartialEq)]
pub struct Limits {
    pub max_depth: usize,
    pub min_split_rows: usize,
    pub min_leaf_rows: usize,
    /// Of the root's weight, as are `min_decrease` and `pruning`.
    pub min_leaf_share: f64,
    pub features_per_node: usize,
    pub max_leaves: Option<usize>,
    pub min_decrease: f64,
    pub pruning: f64,
}

/// Declares settings that begin with scikit-learn's limits on a tree. They are repeated in each
/// struct because `serde` cannot both flatten a struct and refuse unknown keys.
macro_rules! tree_settings {
    (
        $(#[$about:meta])*
        $name:ident { max_depth = $depth:expr, max_features = $features:expr; $(
            $(#[$field_about:meta])* $field:ident: $kind:ty = $default:expr,
        )* }
    ) => {
        $(#[$about])*
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$field_about])* pub $field: $kind,)*
            /// No limit when `None` or 0.
            pub max_depth: Option<usize>,
            pub min_samples_split: Amount,
            pub min_samples_leaf: Amount,
            pub min_weight_fraction_leaf: f64,
            pub max_features: MaxFeatures,
            pub max_leaf_nodes: Option<usize>,
            pub min_impurity_decrease: f64,
            pub ccp_alpha: f64,
            pub class_weight: ClassWeight,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $default,)*
                    max_depth: $depth,
                    min_samples_split: Amount::Count(2),
                    min_samples_leaf: Amount::Count(1),
                    min_weight_fraction_leaf: 0.0,
                    max_features: $features,
                    max_leaf_nodes: None,
                    min_impurity_decrease: 0.0,
                    ccp_alpha: 0.0,
                    class_weight: ClassWeight::default(),
                }
            }
        }

        impl $name {
            /// The limits on one tree, for a table of this size.
            pub(super) fn limits(&self, rows: usize, features: usize) -> Limits {
                let min_leaf_rows = self.min_samples_leaf.of_rows(rows).max(1);
                Limits {
                    max_depth: self.max_depth.filter(|&depth| depth > 0).unwrap_or(usize::MAX),
                    min_split_rows: self.min_samples_split.of_rows(rows).max(min_leaf_rows.saturating_mul(2)),
                    min_leaf_rows,
                    min_leaf_share: self.min_weight_fraction_leaf,
                    features_per_node: self.max_features.of(features),
                    max_leaves: self.max_leaf_nodes,
                    min_decrease: self.min_impurity_decrease,
                    pruning: self.ccp_alpha,
                }
            }

            fn check_limits(&self) -> Result<()> {
                self.min_samples_split.check("min_samples_split", 2)?;
                self.min_samples_leaf.check("min_samples_leaf", 1)?;
                self.max_features.check()?;
                let share = self.min_weight_fraction_leaf;
                check_setting((0.0..=0.5).contains(&share), "min_weight_fraction_leaf", share, "from 0 to 0.5")?;
                if let Some(leaves) = self.max_leaf_nodes {
                    check_setting(leaves >= 2, "max_leaf_nodes", leaves, "at least 2")?;
                }
                not_negative("min_impurity_decrease", self.min_impurity_decrease)?;
                not_negative("ccp_alpha", self.ccp_alpha)
            }
        }
    };
}

tree_settings! {
    /// `tree`: scikit-learn's `DecisionTreeClassifier`.
    TreeSettings {
        max_depth = None, max_features = MaxFeatures::All;
        criterion: Criterion = Criterion::Gini,
        splitter: Splitter = Splitter::Best,
    }
}

tree_settings! {
    /// `forest` and `extra-trees`: `RandomForestClassifier` and `ExtraTreesClassifier`.
    ForestSettings {
        max_depth = None, max_features = MaxFeatures::Sqrt;
        n_estimators: usize = 100,
        criterion: Criterion = Criterion::Gini,
        /// Unless given, true for `forest` and false for `extra-trees`.
        bootstrap: Option<bool> = None,
        max_samples: Option<Amount> = None,
    }
}

tree_settings! {
    /// `adaboost`: `AdaBoostClassifier` (SAMME), with the settings of its tree beside its own.
    AdaBoostSettings {
        max_depth = Some(1), max_features = MaxFeatures::All;
        n_estimators: usize = 50,
        learning_rate: f64 = 1.0,
        criterion: Criterion = Criterion::Gini,
    }
}

tree_settings! {
    /// `boosting`: `GradientBoostingClassifier` with the log loss.
    BoostingSettings {
        max_depth = Some(3), max_features = MaxFeatures::All;
        n_estimators: usize = 100,
        learning_rate: f64 = 0.1,
        subsample: f64 = 1.0,
    }
}

/// How a threshold is chosen for each feature tried.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Splitter {
    #[default]
    Best,
    Random,
}

/// `newton-boosting` and `ordinal-boosting`, under the names of `XGBClassifier`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewtonSettings {
    pub n_estimators: usize,
    #[serde(alias = "eta")]
    pub learning_rate: f64,
    /// No limit when 0.
    pub max_depth: usize,
    /// No limit when 0. Otherwise the splits of highest gain are made first.
    pub max_leaves: usize,
    pub min_child_weight: f64,
    #[serde(alias = "min_split_loss")]
    pub gamma: f64,
    #[serde(alias = "lambda")]
    pub reg_lambda: f64,
    #[serde(alias = "alpha")]
    pub reg_alpha: f64,
    pub subsample: f64,
    pub colsample_bytree: f64,
    pub colsample_bynode: f64,
    /// Multiplies the weight of positive rows in every two-class model.
    pub scale_pos_weight: f64,
    /// The starting probability of every two-class model; unless given, the share of positive rows.
    pub base_score: Option<f64>,
    pub class_weight: ClassWeight,
    /// For `ordinal-boosting` only: how many leading classes are ordered; unless given, all. A first
    /// stage separates the others from these, and the second grades these.
    pub ordered_classes: Option<usize>,
}

impl Default for NewtonSettings {
    fn default() -> Self {
        Self {
            n_estimators: 100,
            learning_rate: 0.3,
            max_depth: 6,
            max_leaves: 0,
            min_child_weight: 1.0,
            gamma: 0.0,
            reg_lambda: 1.0,
            reg_alpha: 0.0,
            subsample: 1.0,
            colsample_bytree: 1.0,
            colsample_bynode: 1.0,
            scale_pos_weight: 1.0,
            base_score: None,
            class_weight: ClassWeight::default(),
            ordered_classes: None,
        }
    }
}

impl TreeSettings {
    pub(super) fn check(&self) -> Result<()> {
        self.check_limits()
    }
}

impl ForestSettings {
    pub(super) fn check(&self, bootstrap: bool) -> Result<()> {
        check_estimators(self.n_estimators)?;
        if let Some(samples) = self.max_samples {
            check_setting(bootstrap, "max_samples", samples, "left out unless `bootstrap` is true")?;
            match samples {
                Amount::Count(_) => samples.check("max_samples", 1)?,
                Amount::Share(share) => positive("max_samples", share)?,
            }
        }
        self.check_limits()
    }
}

impl AdaBoostSettings {
    pub(super) fn check(&self) -> Result<()> {
        check_estimators(self.n_estimators)?;
        positive("learning_rate", self.learning_rate)?;
        self.check_limits()
    }
}

impl BoostingSettings {
    pub(super) fn check(&self) -> Result<()> {
        check_estimators(self.n_estimators)?;
        not_negative("learning_rate", self.learning_rate)?;
        share("subsample", self.subsample)?;
        self.check_limits()
    }
}

impl NewtonSettings {
    pub(super) fn check(&self, ordinal: bool) -> Result<()> {
        check_estimators(self.n_estimators)?;
        not_negative("learning_rate", self.learning_rate)?;
        not_negative("min_child_weight", self.min_child_weight)?;
        not_negative("gamma", self.gamma)?;
        not_negative("reg_lambda", self.reg_lambda)?;
        not_negative("reg_alpha", self.reg_alpha)?;
        share("subsample", self.subsample)?;
        share("colsample_bytree", self.colsample_bytree)?;
        share("colsample_bynode", self.colsample_bynode)?;
        positive("scale_pos_weight", self.scale_pos_weight)?;
        if let Some(score) = self.base_score {
            check_setting(score > 0.0 && score < 1.0, "base_score", score, "above 0 and below 1")?;
        }
        if let Some(classes) = self.ordered_classes {
            check_setting(ordinal, "ordered_classes", classes, "left out except for `ordinal-boosting`")?;
            check_setting(classes >= 2, "ordered_classes", classes, "at least 2")?;
        }
        Ok(())
    }
}

fn check_estimators(count: usize) -> Result<()> {
    check_setting((1..=MOST_ESTIMATORS).contains(&count), "n_estimators", count, "from 1 to 1,000,000")
}

fn not_negative(name: &'static str, value: f64) -> Result<()> {
    check_setting(value >= 0.0 && value.is_finite(), name, value, "a finite number, 0 or more")
}

fn positive(name: &'static str, value: f64) -> Result<()> {
    check_setting(value > 0.0 && value.is_finite(), name, value, "a finite number above 0")
}

fn share(name: &'static str, value: f64) -> Result<()> {
    check_setting(value > 0.0 && value <= 1.0, name, value, "above 0 and at most 1")
}
