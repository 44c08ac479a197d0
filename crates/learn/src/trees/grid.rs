//! Many settings on one fold. The rows are binned once, settings that come to the same plan are
//! fitted once, and models of fewer rounds are read off the longest. A single fit is a grid of one.

use ndarray::{Array2, ArrayView2};

use super::binned::Binned;
use super::learner::{Plan, TreeLearner};
use super::model::TreeModel;
use crate::numeric::parallel;
use crate::share::share;
use crate::{Context, Data, Missing, Result, check_input};

impl TreeLearner<'_> {
    pub fn fit(self, data: &Data, context: &Context) -> Result<TreeModel> {
        Ok(fit_grid(&[self], data, context)?.remove(0))
    }
}

/// The model that each learner's own `fit` would give.
pub fn fit_grid(learners: &[TreeLearner], data: &Data, context: &Context) -> Result<Vec<TreeModel>> {
    share_work(learners, data, context, |longest, rounds| {
        let mut models: Vec<_> =
            rounds[..rounds.len() - 1].iter().map(|&rounds| longest.first_rounds(rounds)).collect();
        models.push(longest);
        Ok(models)
    })
}

/// Each learner's probabilities for `test`, without keeping the models.
pub fn predict_grid(
    learners: &[TreeLearner],
    data: &Data,
    test: ArrayView2<f64>,
    context: &Context,
) -> Result<Vec<Array2<f64>>> {
    check_input(test, data.features(), Missing::Allowed)?;
    share_work(learners, data, context, |longest, rounds| longest.staged_proba(test, rounds))
}

/// `read` gets each fit, with ascending numbers of rounds, and gives a result for each number.
fn share_work<T: Send>(
    learners: &[TreeLearner],
    data: &Data,
    context: &Context,
    read: impl Fn(TreeModel, &[usize]) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    learners.iter().try_for_each(|learner| learner.check())?;
    data.check(Missing::Allowed)?;
    let plans: Vec<(Plan, usize)> = learners.iter().map(|learner| learner.plan(data)).collect();
    share(&plans.iter().collect::<Vec<_>>(), &|a, b| a.0.class_weight == b.0.class_weight, &|plans| {
        let table = Binned::new(data, plans[0].0.class_weight)?;
        share(plans, &|a, b| a.0 == b.0, &|plans| {
            let mut order: Vec<usize> = (0..plans.len()).collect();
            order.sort_unstable_by_key(|&place| plans[place].1);
            let rounds: Vec<usize> = order.iter().map(|&place| plans[place].1).collect();
            let most = rounds[rounds.len() - 1];
            let longest = parallel::enter(data.x.len().saturating_mul(most), &|| {
                plans[0].0.fit(&table, most, context)
            })?;
            let mut results: Vec<_> = order.into_iter().zip(read(longest, &rounds)?).collect();
            results.sort_unstable_by_key(|&(place, _)| place);
            Ok(results.into_iter().map(|(_, result)| result).collect())
        })
    })
}
