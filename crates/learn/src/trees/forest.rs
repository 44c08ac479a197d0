//! Single trees, random forests and extremely randomized trees.

use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use super::amounts::Amount;
use super::binned::Binned;
use super::class_grower::ClassGrower;
use super::link::{Link, scores_for};
use super::model::{Importance, TreeModel};
use super::sampling::{Generator, below, generator};
use super::settings::{Criterion, Limits, Splitter};
use crate::numeric::parallel::{LONG, spread};
use crate::{Context, Error, Result, check_setting};

const MOST_DRAWS: usize = 100_000_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Forest {
    pub criterion: Criterion,
    pub splitter: Splitter,
    pub bootstrap: bool,
    pub max_samples: Option<Amount>,
}

/// As in scikit-learn 1.9, a row's weight is its chance of being drawn, and each draw weighs 1.
struct Bootstrap {
    draws: usize,
    /// `None` when all rows weigh the same.
    chances: Option<WeightedAliasIndex<f64>>,
}

impl Bootstrap {
    fn new(table: &Binned, max_samples: Option<Amount>) -> Result<Self> {
        let weights = &table.weights;
        let draws = match max_samples {
            None => weights.len(),
            Some(Amount::Count(count)) => count,
            Some(Amount::Share(share)) => (share * weights.iter().sum::<f64>() * table.weight_unit) as usize,
        };
        check_setting(draws <= MOST_DRAWS, "max_samples", format!("{draws} rows"), "at most 100 million")?;
        let uneven = weights.iter().any(|&weight| weight != weights[0]);
        let chances = uneven.then(|| WeightedAliasIndex::new(weights.clone())).transpose();
        let chances =
            chances.map_err(|error| Error::Data(format!("the weights cannot be sampled: {error}")))?;
        Ok(Self { draws: draws.max(1), chances })
    }

    fn draw(&self, rng: &mut Generator, counts: &mut [i32]) {
        counts.fill(0);
        match &self.chances {
            None => (0..self.draws).for_each(|_| counts[below(rng, counts.len())] += 1),
            Some(chances) => (0..self.draws).for_each(|_| counts[chances.sample(rng)] += 1),
        }
    }
}

impl Forest {
    pub fn fit(&self, table: &Binned, limits: &Limits, trees: usize, context: &Context) -> Result<TreeModel> {
        let bootstrap = self.bootstrap.then(|| Bootstrap::new(table, self.max_samples)).transpose()?;
        let (classes, outputs) = (table.classes(), scores_for(table.classes()));
        let prepare = || {
            let mut grower = ClassGrower::new(table, limits, self.criterion, self.splitter);
            if bootstrap.is_none() {
                grower.set_weights(&table.weights);
            }
            (grower, Vec::new())
        };
        let grow = |(grower, counts): &mut (ClassGrower, Vec<i32>), tree| {
            context.check()?;
            let mut rng = generator(&context.at(tree));
            if let Some(bootstrap) = &bootstrap {
                counts.resize(table.rows(), 0);
                bootstrap.draw(&mut rng, counts);
                grower.set_counts(counts);
            }
            grower.grow(&mut rng);
            let mut weights = vec![0.0; classes];
            Ok(grower.grower.tree(&grower.targets, outputs, |sums, rows, shares| {
                grower.weigh_classes(sums, rows, &table.weights, &mut weights);
                let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                for (share, weight) in shares.iter_mut().zip(&weights[classes - outputs..]) {
                    *share = (weight / total) as f32;
                }
            }))
        };
        // The trees of a batch reuse one grower's memory.
        let batch = trees.div_ceil(16 * rayon::current_num_threads());
        let grow_batch = |first: usize| {
            let mut scratch = prepare();
            (first..trees.min(first + batch)).map(|tree| grow(&mut scratch, tree)).collect::<Vec<Result<_>>>()
        };
        Ok(TreeModel {
            features: table.columns.len(),
            classes,
            link: Link::Mean,
            importance: Importance::ShareOfEachTree,
            base: vec![0.0; outputs],
            trees: spread((0..trees).step_by(batch), LONG, grow_batch)
                .into_iter()
                .flatten()
                .collect::<Result<_>>()?,
        })
    }
}
