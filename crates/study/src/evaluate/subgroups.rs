//! The selected model's figures by sex, age and site.

use std::collections::HashMap;

use hemalens_lab::{Sex, parse};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::metric::Metric::{self, *};
use super::passes::{Metrics, Passes, estimates, named};
use crate::describe::LEAST_SHOWN_ROWS;
use crate::levels::{folded, tally};
use crate::{Cohort, ModelPredictions};

/// A smaller subgroup says next to nothing, and could point to its members.
pub const LEAST_SUBGROUP_ROWS: usize = 20;
const MOST_SITES: usize = 30;
/// Each band with the age at which it ends.
const AGE_BANDS: [(&str, f64); 5] = [
    ("under 12", 12.0),
    ("12 to 17", 18.0),
    ("18 to 39", 40.0),
    ("40 to 64", 65.0),
    ("65 and over", f64::INFINITY),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subgroup {
    /// `sex`, `age` or `site`.
    pub factor: String,
    pub level: String,
    /// Tested rows in each class.
    pub class_rows: Vec<usize>,
    pub metrics: Metrics,
}

/// A way to divide the rows, with each row's level.
struct Factor {
    name: &'static str,
    levels: Vec<String>,
    of_row: Vec<Option<usize>>,
}

pub(super) fn evaluate(passes: &Passes<'_>, model: &ModelPredictions, cohort: &Cohort) -> Vec<Subgroup> {
    let metrics: &[Metric] = if passes.classes == 2 {
        &[Auc, Sensitivity, Specificity, ObservedOverExpected]
    } else {
        &[Auc, Accuracy, BalancedAccuracy]
    };
    let subgroup = |factor: &Factor, level: usize| {
        let is_member = |row: usize| factor.of_row[row] == Some(level);
        let class_rows = passes.class_rows(is_member);
        if class_rows.iter().sum::<usize>() < LEAST_SUBGROUP_ROWS {
            return None;
        }
        let figures = passes.intervals(|splits| {
            let rows = passes.gather(model, splits, is_member);
            estimates(&rows, rows.measure(metrics))
        });
        let mut metrics = named(metrics, figures);
        // With a handful of cases, the interval of an AUC is far too narrow.
        if passes.present.iter().any(|&class| class_rows[class as usize] < LEAST_SHOWN_ROWS) {
            metrics.insert(Auc, None);
        }
        Some(Subgroup {
            factor: factor.name.to_owned(),
            level: factor.levels[level].clone(),
            class_rows,
            metrics,
        })
    };
    let of_factor = |factor: Factor| {
        (0..factor.levels.len())
            .into_par_iter()
            .filter_map(|level| subgroup(&factor, level))
            .collect::<Vec<_>>()
    };
    [sexes(cohort), ages(cohort), sites(cohort)].into_iter().flatten().flat_map(of_factor).collect()
}

fn sexes(cohort: &Cohort) -> Option<Factor> {
    let of_row =
        cohort.sex.as_ref()?.iter().map(|sex| sex.map(|sex| usize::from(sex == Sex::Male))).collect();
    Some(Factor {
        name: "sex",
        levels: [Sex::Female, Sex::Male].map(|sex| sex.key().to_owned()).into(),
        of_row,
    })
}

fn ages(cohort: &Cohort) -> Option<Factor> {
    let band = |age: f64| AGE_BANDS.iter().position(|&(_, end)| age < end);
    let of_row = cohort.age_years.as_ref()?.iter().map(|age| age.and_then(band)).collect();
    Some(Factor { name: "age", levels: AGE_BANDS.map(|(name, _)| name.to_owned()).into(), of_row })
}

/// The largest sites.
fn sites(cohort: &Cohort) -> Option<Factor> {
    let cells = cohort.site.as_ref()?;
    let mut sites = tally(cells.iter().map(String::as_str).filter(|cell| !parse::is_missing(cell)));
    sites.sort_by_key(|site| std::cmp::Reverse(site.rows));
    sites.truncate(MOST_SITES);
    let positions: HashMap<&str, usize> = sites.iter().map(|site| site.key.as_str()).zip(0..).collect();
    let of_row = cells.par_iter().map(|cell| positions.get(folded(cell).as_str()).copied()).collect();
    Some(Factor { name: "site", levels: sites.iter().map(|site| site.name.clone()).collect(), of_row })
}
