//! Fitting many settings on the same rows.
//!
//! The result for each setting is what fitting it alone with the same [`Context`] gives (for the
//! iterative solvers, to their tolerance), but shared work is done once: binning and early trees, the
//! neighbor search, the kernel matrix, the path along `C`, a feature map, a pipeline's steps.

use std::mem::discriminant;

use ndarray::{Array2, ArrayView2};

use crate::numeric::{normalize, parallel};
use crate::share::{GroupWork, share};
use crate::{
    Context, Data, Learner, Missing, Model, Result, folds, kernel_logistic, logistic, neighbors, pipeline,
    select_rows, svm, trees,
};

/// The settings of those learners that are of the given variant.
macro_rules! settings {
    ($grid:expr, $variant:ident) => {
        &$grid
            .iter()
            .filter_map(
                |learner| if let Learner::$variant(settings) = learner { Some(settings) } else { None },
            )
            .collect::<Vec<_>>()
    };
}

/// One model per learner. The learners may be of any mix of kinds.
pub fn models(grid: &[Learner], data: &Data, context: &Context) -> Result<Vec<Model>> {
    by_family(grid, context, &|family| fit_family(family, data, context))
}

/// Each learner's probabilities for the rows of `test`.
pub fn probabilities(
    grid: &[Learner],
    data: &Data,
    test: ArrayView2<f64>,
    context: &Context,
) -> Result<Vec<Array2<f64>>> {
    by_family(grid, context, &|family| match family[0] {
        Learner::Knn(_) => neighbors::predict_grid(settings!(family, Knn), data, test, context),
        Learner::Pipeline(_) => pipeline::predict_grid(settings!(family, Pipeline), data, test, context),
        first if first.as_trees().is_some() => {
            trees::predict_grid(&tree_learners(family), data, test, context)
        }
        _ => {
            let models = fit_family(family, data, context)?;
            parallel::try_map(models.len(), &|index| models[index].predict_proba(test))
        }
    })
}

/// Each learner's probabilities for every row, from the [`folds::inner`] fit that left the row out.
/// Rows of weight 0 get equal probabilities.
pub fn out_of_fold(
    grid: &[Learner],
    data: &Data,
    folds: usize,
    context: &Context,
) -> Result<Vec<Array2<f64>>> {
    data.check(Missing::Allowed)?;
    on_splits(grid, data, &folds::inner(data, folds, context)?, context)
}

pub(crate) fn on_splits(
    grid: &[Learner],
    data: &Data,
    splits: &[folds::Split],
    context: &Context,
) -> Result<Vec<Array2<f64>>> {
    let held_out = parallel::try_map(splits.len(), &|fold| {
        let (train, test) = (data.select(&splits[fold].train), select_rows(data.x, &splits[fold].test));
        probabilities(grid, &train.view(), test.view(), &context.at(fold))
    })?;
    let mut all = vec![Array2::from_elem((data.rows(), data.classes), 1.0 / data.classes as f64); grid.len()];
    for (split, parts) in splits.iter().zip(&held_out) {
        for (whole, part) in all.iter_mut().zip(parts) {
            split.test.iter().zip(part.rows()).for_each(|(&row, values)| whole.row_mut(row).assign(&values));
        }
    }
    Ok(all)
}

fn by_family<R: Send>(grid: &[Learner], context: &Context, work: &GroupWork<Learner, R>) -> Result<Vec<R>> {
    context.check()?;
    grid.iter().try_for_each(Learner::check)?;
    let same = |a: &Learner, b: &Learner| {
        discriminant(a) == discriminant(b) || (a.as_trees().is_some() && b.as_trees().is_some())
    };
    share(&grid.iter().collect::<Vec<_>>(), &same, work)
}

fn tree_learners<'a>(family: &[&'a Learner]) -> Vec<trees::TreeLearner<'a>> {
    family.iter().filter_map(|learner| learner.as_trees()).collect()
}

fn fit_family(family: &[&Learner], data: &Data, context: &Context) -> Result<Vec<Model>> {
    Ok(match family[0] {
        Learner::Logistic(_) => logistic::fit_grid(settings!(family, Logistic), data, context)?
            .into_iter()
            .map(Model::Logistic)
            .collect(),
        Learner::Svm(_) => svm::fit_grid(settings!(family, Svm), data, context)?
            .into_iter()
            .map(|fit| Model::Svm(fit.0))
            .collect(),
        Learner::KernelLogistic(_) => {
            kernel_logistic::fit_grid(settings!(family, KernelLogistic), data, context)?
        }
        Learner::Pipeline(_) => pipeline::fit_grid(settings!(family, Pipeline), data, context)?,
        #[cfg(feature = "neural")]
        Learner::DeepKernelSvm(_) => {
            crate::networks::fit_grid(settings!(family, DeepKernelSvm), data, context)?
        }
        first if first.as_trees().is_some() => {
            trees::fit_grid(&tree_learners(family), data, context)?.into_iter().map(Model::Trees).collect()
        }
        _ => parallel::try_map(family.len(), &|index| fit_alone(family[index], data, context))?,
    })
}

/// The learners whose settings have no work to share.
fn fit_alone(learner: &Learner, data: &Data, context: &Context) -> Result<Model> {
    #[cfg(feature = "neural")]
    if let Some((architecture, settings)) = learner.as_network() {
        return crate::networks::fit(architecture, settings, data, context).map(Model::Network);
    }
    match learner {
        Learner::Knn(settings) => settings.fit(data).map(Model::Knn),
        Learner::Stack(settings) => settings.fit(data, context),
        Learner::Vote(settings) => settings.fit(data, context),
        _ => {
            debug_assert!(matches!(learner, Learner::Constant(_)));
            data.check(Missing::Allowed)?;
            let mut shares = data.class_totals();
            normalize(&mut shares);
            Ok(Model::Constant { features: data.features(), shares })
        }
    }
}
