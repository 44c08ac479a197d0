//! Who trains what, by which method and under what privacy.

use hemalens_study::feature::width;
use serde::{Deserialize, Serialize};

use super::{Learner, Task};
use crate::Result;
use crate::error::ensure;

/// After mapping. A site sends about half the square of this many numbers for each fit.
pub const MOST_TERMS: usize = 500;
/// Above this ε the noise protects nobody, and below its inverse it leaves nothing to learn.
pub const LARGEST_EPSILON: f64 = 100.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub sites: Vec<String>,
    pub task: Task,
    pub mode: Mode,
    pub models: Vec<Learner>,
    pub method: Method,
    pub tune: bool,
    /// Known to be on simulated rows, which only a trial can tell.
    pub simulated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Private { epsilon: f64 },
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Newton,
    FedAvg { rounds: usize },
}

impl Plan {
    pub fn check(&self) -> Result<()> {
        self.task.check()?;
        ensure(!self.sites.is_empty(), "a job needs a site")?;
        ensure(!self.models.is_empty(), "a job needs a model")?;
        if let Method::FedAvg { rounds } = self.method {
            ensure((1..=1000).contains(&rounds), "--rounds must be from 1 to 1000")?;
        }
        let columns = width(&self.task.features);
        ensure(
            !self.learners().contains(&Learner::PolynomialSvm) || columns * (columns + 3) / 2 <= MOST_TERMS,
            format!(
                "{columns} columns give polynomial-svm more than {MOST_TERMS} terms; choose fewer features"
            ),
        )?;
        let Mode::Private { epsilon } = self.mode else { return Ok(()) };
        ensure(
            (1.0 / LARGEST_EPSILON..=LARGEST_EPSILON).contains(&epsilon),
            format!("--epsilon is {epsilon}; it must be from 0.01 to {LARGEST_EPSILON}"),
        )?;
        let need_exact = [
            (self.tune, "tuning"),
            (self.method != Method::Newton, "FedAvg"),
            (self.models.contains(&Learner::DeepKernelSvm), "deep-kernel-svm"),
        ];
        for (asked, what) in need_exact {
            ensure(!asked, format!("{what} needs exact sums: add --exact, which every site must allow"))?;
        }
        for feature in &self.task.features {
            ensure(
                !feature.is_number() || feature.range.is_some(),
                format!(
                    "private training cannot learn the scale of `{0}`: give the range that holds most people, \
                     as in --bounds \"{0}=10:90\"",
                    feature.name
                ),
            )?;
        }
        Ok(())
    }

    /// The learners to fit: those asked for and the members of a vote, but not the vote itself.
    pub(crate) fn learners(&self) -> Vec<Learner> {
        let is_voter = |learner| self.models.contains(&Learner::Vote) && Learner::VOTERS.contains(&learner);
        let is_fitted = |&learner: &Learner| {
            learner != Learner::Vote && (self.models.contains(&learner) || is_voter(learner))
        };
        Learner::ALL.into_iter().filter(is_fitted).collect()
    }
}
