//! Logistic regression on a kernel's feature map.
//!
//! The RBF map's landmarks are drawn from a normal distribution with the training mean and covariance.
//! They cover the cohort as real rows would, but the model holds none, and its time is linear in the rows.

use serde::{Deserialize, Serialize};

use crate::numeric::{Moments, Table, leading_eigenpairs};
use crate::share::share;
use crate::{
    ClassWeight, Context, Data, FeatureMap, Gamma, KernelKind, Logistic, MOST_TERMS, Missing, Model, Result,
    Terms, Transform, check_setting, logistic, sums,
};

/// The settings of `kernel-logistic`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelLogistic {
    #[serde(rename = "C")]
    pub c: f64,
    pub kernel: KernelKind,
    /// For the RBF kernel.
    pub gamma: Gamma,
    /// The number of landmarks, for the RBF kernel.
    pub n_components: usize,
    /// For the polynomial kernel.
    pub degree: usize,
    pub class_weight: ClassWeight,
}

impl Default for KernelLogistic {
    fn default() -> Self {
        let (kernel, gamma, class_weight) = (KernelKind::Rbf, Gamma::Scale, ClassWeight::None);
        Self { c: 1.0, kernel, gamma, n_components: 100, degree: 3, class_weight }
    }
}

impl KernelLogistic {
    pub fn check(&self) -> Result<()> {
        let valid = (1..=MOST_TERMS).contains(&self.n_components);
        check_setting(valid, "n_components", self.n_components, &format!("from 1 to {MOST_TERMS}"))?;
        self.gamma.check()?;
        self.logistic().check()
    }

    fn logistic(&self) -> Logistic {
        let terms = if self.kernel == KernelKind::Poly { Terms::Polynomial } else { Terms::Linear };
        Logistic {
            c: self.c,
            class_weight: self.class_weight.clone(),
            terms,
            degree: self.degree,
            ..Logistic::default()
        }
    }

    fn map_key(&self) -> Option<(Gamma, usize)> {
        (self.kernel == KernelKind::Rbf).then_some((self.gamma, self.n_components))
    }
}

pub(crate) fn fit_grid(grid: &[&KernelLogistic], data: &Data, context: &Context) -> Result<Vec<Model>> {
    data.check(Missing::Refused)?;
    share(grid, &|a, b| a.map_key() == b.map_key(), &|grid| {
        let map = grid[0].map_key().map(|(gamma, count)| rbf_map(gamma, count, data, context)).transpose()?;
        let transforms: Vec<Transform> = map.into_iter().map(Transform::Map).collect();
        let mapped = crate::steps::apply_lazily(&transforms, data.x)?;
        let settings: Vec<Logistic> = grid.iter().map(|settings| settings.logistic()).collect();
        let models =
            logistic::fit_grid(&settings.iter().collect::<Vec<_>>(), &data.with_x(mapped.view()), context)?;
        Ok(models
            .into_iter()
            .map(|model| Model::pipeline(transforms.clone(), Model::Logistic(model), None))
            .collect())
    })
}

fn rbf_map(gamma: Gamma, count: usize, data: &Data, context: &Context) -> Result<FeatureMap> {
    let (table, width) = (Table::new(data.x), data.features());
    let (moments, scatter) = Moments::with_scatter(&table, data.weights)?;
    let covariance = scatter / data.class_totals().iter().sum::<f64>();
    let (variances, axes) = leading_eigenpairs(covariance, width);
    let spreads: Vec<f64> = variances.iter().map(|variance| variance.max(0.0).sqrt()).collect();
    let root = sums::gram(axes.view(), Some(&spreads))?;
    let draws = FeatureMap::synthetic_landmarks(count, width, context);
    let landmarks = Table::new(draws.view()).project(root.view(), &moments.means)?;
    FeatureMap::nystroem(gamma.given(&moments), landmarks)
}
