//! The clinical rules that a study compares its models with.

use std::sync::LazyLock;

use hemalens_clinic::screening::Formula;
use hemalens_lab::Analyte;
use hemalens_study::{Baselines, Discriminant};

#[derive(Debug)]
struct Published(&'static Formula);

impl Discriminant for Published {
    fn title(&self) -> String {
        format!("{} {}", self.0.name, self.0.criterion())
    }

    fn score(&self, index: &dyn Fn(Analyte) -> Option<f64>) -> Option<f64> {
        self.0.value(&index).map(|value| self.0.score(value))
    }
}

/// The adult limits of screening guidelines, and every published formula.
pub fn baselines() -> Baselines {
    static FORMULAS: LazyLock<Vec<Published>> =
        LazyLock::new(|| Formula::all().iter().map(Published).collect());
    Baselines {
        low_mch: 27.0,
        low_mcv: 80.0,
        formulas: FORMULAS.iter().map(|formula| formula as _).collect(),
    }
}
