//! The settings of a support vector machine, under scikit-learn's names.

use serde::{Deserialize, Serialize};

use crate::numeric::{Moments, Table};
use crate::{ClassWeight, Missing, Result, check_setting};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KernelKind {
    Linear,
    #[serde(alias = "polynomial")]
    Poly,
    Rbf,
}

/// Written as `"scale"`, `"auto"` or a number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "\"scale\", \"auto\" or a number")]
pub enum Gamma {
    /// One over the number of features times the variance of all values.
    Scale,
    /// One over the number of features.
    Auto,
    #[serde(untagged)]
    Value(f64),
}

impl Gamma {
    pub(crate) fn check(self) -> Result<()> {
        let Self::Value(gamma) = self else { return Ok(()) };
        check_setting(gamma >= 0.0 && gamma.is_finite(), "gamma", gamma, "finite and not negative")
    }

    /// The number that this stands for on the given rows.
    pub fn resolve(self, x: ndarray::ArrayView2<f64>, weights: Option<&[f64]>) -> Result<f64> {
        Ok(self.given(&Moments::new(&Table::new(x), weights, Missing::Refused)?))
    }

    pub(crate) fn given(self, moments: &Moments) -> f64 {
        let features = moments.means.len() as f64;
        match self {
            Self::Scale => {
                Some(moments.overall_variance()).filter(|&v| v > 1e-300).map_or(1.0, |v| 1.0 / (features * v))
            }
            Self::Auto => 1.0 / features,
            Self::Value(gamma) => gamma,
        }
    }
}

/// The settings of `svm`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Svm {
    #[serde(rename = "C")]
    pub c: f64,
    pub kernel: KernelKind,
    pub gamma: Gamma,
    pub degree: u32,
    pub coef0: f64,
    /// Fits Platt's sigmoid on five folds. Without it, probabilities are only the logistic function
    /// of the decision value: they rank and classify, but are no risks until calibrated.
    pub probability: bool,
    pub class_weight: ClassWeight,
    pub tol: f64,
    /// Stops early after this many steps; -1 means solving to `tol`.
    pub max_iter: i64,
    /// Megabytes that a stored kernel matrix may take.
    pub cache_size: f64,
}

impl Default for Svm {
    fn default() -> Self {
        Self {
            c: 1.0,
            kernel: KernelKind::Rbf,
            gamma: Gamma::Scale,
            degree: 3,
            coef0: 0.0,
            probability: true,
            class_weight: ClassWeight::None,
            tol: 1e-3,
            max_iter: -1,
            cache_size: 200.0,
        }
    }
}

impl Svm {
    pub fn check(&self) -> Result<()> {
        check_setting((1e-30..=1e30).contains(&self.c), "C", self.c, "finite and above 0")?;
        self.gamma.check()?;
        check_setting(self.degree <= 20, "degree", self.degree, "at most 20")?;
        check_setting(self.coef0.is_finite(), "coef0", self.coef0, "finite")?;
        check_setting(self.tol > 0.0, "tol", self.tol, "above 0")?;
        check_setting(self.max_iter >= -1, "max_iter", self.max_iter, "-1 or more")?;
        check_setting(self.cache_size > 0.0, "cache_size", self.cache_size, "above 0")
    }

    /// A linear machine keeps only its coefficients; the others keep their support vectors.
    pub fn stores_rows(&self) -> bool {
        self.kernel != KernelKind::Linear
    }
}
