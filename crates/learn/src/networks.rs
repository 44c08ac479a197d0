//! The bridge to the neural networks, and the SVM on a network's embedding.

use hemalens_neural::{Architecture, Network, Rows, Settings};
use serde::{Deserialize, Serialize};

use crate::share::share;
use crate::{ClassWeight, Context, Data, Error, Gamma, Missing, Model, Result, Svm, Transform, svm};

impl From<hemalens_neural::Error> for Error {
    fn from(error: hemalens_neural::Error) -> Self {
        use hemalens_neural::Error as Neural;
        match error {
            Neural::Setting { name, value, allowed } => {
                Self::Setting { name, value, expected: allowed.into() }
            }
            Neural::Damaged(fault) => Self::Damaged(fault.into()),
            Neural::Cancelled => Self::Cancelled,
            other => Self::Data(other.to_string()),
        }
    }
}

pub(crate) fn fit(
    architecture: Architecture,
    settings: &Settings,
    data: &Data,
    context: &Context,
) -> Result<Network> {
    data.check(Missing::Refused)?;
    let rows = Rows { x: data.x.view(), y: data.y, classes: data.classes, weights: data.weights };
    Ok(hemalens_neural::fit(architecture, settings, &rows, context.seed(), &|| context.is_cancelled())?)
}

/// The settings of `deep-kernel-svm`: an RBF SVM on the last hidden layer of a small trained network.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeepKernelSvm {
    #[serde(rename = "C")]
    pub c: f64,
    pub gamma: Gamma,
    pub probability: bool,
    pub class_weight: ClassWeight,
    pub network: Settings,
}

impl Default for DeepKernelSvm {
    fn default() -> Self {
        let Svm { c, gamma, probability, class_weight, .. } = Svm::default();
        Self { c, gamma, probability, class_weight, network: Settings::default() }
    }
}

impl DeepKernelSvm {
    pub fn check(&self) -> Result<()> {
        self.network.check()?;
        self.svm().check()
    }

    fn svm(&self) -> Svm {
        let Self { c, gamma, probability, ref class_weight, .. } = *self;
        Svm { c, gamma, probability, class_weight: class_weight.clone(), ..Svm::default() }
    }
}

pub(crate) fn fit_grid(grid: &[&DeepKernelSvm], data: &Data, context: &Context) -> Result<Vec<Model>> {
    svm::check_kernel_rows(data.rows())?;
    share(grid, &|a, b| a.network == b.network, &|grid| {
        let embed = Transform::Embed(fit(Architecture::Mlp, &grid[0].network, data, &context.at(0))?);
        let embedded = embed.apply(data.x)?;
        let settings: Vec<Svm> = grid.iter().map(|settings| settings.svm()).collect();
        let fits = svm::fit_grid(
            &settings.iter().collect::<Vec<_>>(),
            &data.with_x(embedded.view()),
            &context.at(1),
        )?;
        Ok(fits
            .into_iter()
            .map(|(model, _)| Model::pipeline(vec![embed.clone()], Model::Svm(model), None))
            .collect())
    })
}
