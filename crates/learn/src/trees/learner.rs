//! The seven learners, and what each comes to on a table of a given size.

use super::adaboost::AdaBoost;
use super::amounts::{Amount, MaxFeatures};
use super::binned::Binned;
use super::boosting::Boosting;
use super::forest::Forest;
use super::model::TreeModel;
use super::settings::{
    AdaBoostSettings, BoostingSettings, ForestSettings, Limits, NewtonSettings, Splitter, TreeSettings,
};
use super::targets::Penalties;
use crate::{ClassWeight, Context, Data, Result};

/// Any tree learner, with its settings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TreeLearner<'a> {
    Tree(&'a TreeSettings),
    Forest(&'a ForestSettings),
    ExtraTrees(&'a ForestSettings),
    AdaBoost(&'a AdaBoostSettings),
    Boosting(&'a BoostingSettings),
    NewtonBoosting(&'a NewtonSettings),
    OrdinalBoosting(&'a NewtonSettings),
}

/// Everything that decides a fit, but for its number of rounds. Equal plans give equal trees.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Plan<'a> {
    limits: Limits,
    method: Method,
    pub class_weight: &'a ClassWeight,
}

#[derive(Debug, Clone, PartialEq)]
enum Method {
    Forest(Forest),
    AdaBoost(AdaBoost),
    Boosting(Boosting),
}

impl<'a> TreeLearner<'a> {
    /// Refuses settings that no data could make valid.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Tree(settings) => settings.check(),
            Self::Forest(settings) | Self::ExtraTrees(settings) => settings.check(self.bootstraps(settings)),
            Self::AdaBoost(settings) => settings.check(),
            Self::Boosting(settings) => settings.check(),
            Self::NewtonBoosting(settings) => settings.check(false),
            Self::OrdinalBoosting(settings) => settings.check(true),
        }
    }

    fn bootstraps(self, settings: &ForestSettings) -> bool {
        settings.bootstrap.unwrap_or(matches!(self, Self::Forest(_)))
    }

    /// The plan, and the number of rounds.
    pub(super) fn plan(self, data: &Data) -> (Plan<'a>, usize) {
        let (rows, features) = data.x.dim();
        macro_rules! plan {
            ($settings:ident, $limits:expr, $method:expr) => {
                Plan { limits: $limits, method: $method, class_weight: &$settings.class_weight }
            };
        }
        match self {
            Self::Tree(settings) => {
                let TreeSettings { criterion, splitter, .. } = *settings;
                let method =
                    Method::Forest(Forest { criterion, splitter, bootstrap: false, max_samples: None });
                (plan!(settings, settings.limits(rows, features), method), 1)
            }
            Self::Forest(settings) | Self::ExtraTrees(settings) => {
                let ForestSettings { criterion, max_samples, .. } = *settings;
                let splitter = if let Self::Forest(_) = self { Splitter::Best } else { Splitter::Random };
                let bootstrap = self.bootstraps(settings);
                let method = Method::Forest(Forest { criterion, splitter, bootstrap, max_samples });
                (plan!(settings, settings.limits(rows, features), method), settings.n_estimators)
            }
            Self::AdaBoost(settings) => {
                let AdaBoostSettings { criterion, learning_rate, .. } = *settings;
                let method = Method::AdaBoost(AdaBoost { criterion, learning_rate });
                (plan!(settings, settings.limits(rows, features), method), settings.n_estimators)
            }
            Self::Boosting(settings) => {
                let method = Method::Boosting(Boosting {
                    learning_rate: settings.learning_rate,
                    subsample: settings.subsample,
                    penalties: None,
                    features_per_tree: features,
                    positive_weight: 1.0,
                    base_score: None,
                    ordered: None,
                });
                (plan!(settings, settings.limits(rows, features), method), settings.n_estimators)
            }
            Self::NewtonBoosting(settings) | Self::OrdinalBoosting(settings) => {
                let ordinal = matches!(self, Self::OrdinalBoosting(_));
                let ordered = ordinal.then(|| settings.ordered_classes.unwrap_or(data.classes));
                let (limits, method) = newton(settings, features, ordered);
                (plan!(settings, limits, Method::Boosting(method)), settings.n_estimators)
            }
        }
    }
}

fn newton(settings: &NewtonSettings, features: usize, ordered: Option<usize>) -> (Limits, Boosting) {
    let share_of = |share, features| MaxFeatures::Amount(Amount::Share(share)).of(features);
    let features_per_tree = share_of(settings.colsample_bytree, features);
    let limits = Limits {
        max_depth: if settings.max_depth == 0 { usize::MAX } else { settings.max_depth },
        min_split_rows: 2,
        min_leaf_rows: 1,
        min_leaf_share: 0.0,
        features_per_node: share_of(settings.colsample_bynode, features_per_tree),
        max_leaves: (settings.max_leaves > 0).then_some(settings.max_leaves),
        min_decrease: 0.0,
        pruning: 0.0,
    };
    let boosting = Boosting {
        learning_rate: settings.learning_rate,
        subsample: settings.subsample,
        penalties: Some(Penalties {
            lambda: settings.reg_lambda,
            alpha: settings.reg_alpha,
            gamma: settings.gamma,
            min_child_weight: settings.min_child_weight,
        }),
        features_per_tree,
        positive_weight: settings.scale_pos_weight,
        base_score: settings.base_score,
        ordered,
    };
    (limits, boosting)
}

impl Plan<'_> {
    pub fn fit(&self, table: &Binned, rounds: usize, context: &Context) -> Result<TreeModel> {
        match &self.method {
            Method::Forest(forest) => forest.fit(table, &self.limits, rounds, context),
            Method::AdaBoost(adaboost) => adaboost.fit(table, &self.limits, rounds, context),
            Method::Boosting(boosting) => boosting.fit(table, &self.limits, rounds, context),
        }
    }
}
