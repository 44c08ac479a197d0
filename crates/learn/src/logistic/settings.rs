//! The settings of logistic regression, under scikit-learn's names.

use serde::{Deserialize, Serialize};

use crate::{ClassWeight, Result, check_setting};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Terms {
    /// The features as they are.
    #[default]
    Linear,
    /// A restricted cubic spline per feature: straight beyond its outer knots.
    Spline,
    /// All products of features up to the degree.
    Polynomial,
}

/// The settings of `logistic`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Logistic {
    /// The inverse strength of the penalty. Infinity means none.
    #[serde(rename = "C")]
    pub c: f64,
    /// 0 is L2, 1 is L1, and values between are the elastic net.
    pub l1_ratio: f64,
    pub fit_intercept: bool,
    pub class_weight: ClassWeight,
    pub tol: f64,
    /// The most Newton steps. A run of cheaper steps of about the same cost counts as one.
    pub max_iter: usize,
    pub terms: Terms,
    /// Knots per feature, for spline terms.
    pub n_knots: usize,
    /// The highest degree, for polynomial terms.
    pub degree: usize,
}

impl Default for Logistic {
    fn default() -> Self {
        Self {
            c: 1.0,
            l1_ratio: 0.0,
            fit_intercept: true,
            class_weight: ClassWeight::None,
            tol: 1e-4,
            max_iter: 100,
            terms: Terms::Linear,
            n_knots: 5,
            degree: 2,
        }
    }
}

impl Logistic {
    pub fn check(&self) -> Result<()> {
        check_setting(self.c >= 1e-100, "C", self.c, "above 0")?;
        check_setting((0.0..=1.0).contains(&self.l1_ratio), "l1_ratio", self.l1_ratio, "from 0 to 1")?;
        check_setting(self.tol >= 0.0, "tol", self.tol, "0 or more")?;
        check_setting((3..=50).contains(&self.n_knots), "n_knots", self.n_knots, "from 3 to 50")?;
        check_setting((1..=10).contains(&self.degree), "degree", self.degree, "from 1 to 10")
    }
}
