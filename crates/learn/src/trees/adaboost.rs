//! AdaBoost for any number of classes (SAMME).

use super::binned::Binned;
use super::class_grower::ClassGrower;
use super::link::{Link, scores_for};
use super::model::{Importance, TreeModel};
use super::sampling::generator;
use super::settings::{Criterion, Limits, Splitter};
use crate::numeric::argmax;
use crate::{Context, Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct AdaBoost {
    pub criterion: Criterion,
    pub learning_rate: f64,
}

impl AdaBoost {
    pub fn fit(
        &self,
        table: &Binned,
        limits: &Limits,
        rounds: usize,
        context: &Context,
    ) -> Result<TreeModel> {
        let (classes, outputs) = (table.classes(), scores_for(table.classes()));
        let mut grower = ClassGrower::new(table, limits, self.criterion, Splitter::Best);
        let mut rng = generator(context);
        let mut weights = table.weights.clone();
        let mut class_weights = vec![0.0; classes];
        let (mut trees, mut wrong) = (Vec::new(), Vec::new());
        while trees.len() < rounds {
            context.check()?;
            let total: f64 = weights.iter().sum();
            if !total.is_finite() {
                break;
            }
            weights.iter_mut().for_each(|weight| *weight = (*weight / total).max(f64::EPSILON));
            grower.set_weights(&weights);
            grower.grow(&mut rng);
            wrong.clear();
            let mut tree = grower.grower.tree(&grower.targets, outputs, |sums, rows, votes| {
                grower.weigh_classes(sums, rows, &weights, &mut class_weights);
                let chosen = argmax(class_weights.iter().copied());
                cast_vote(chosen, votes);
                let right = table.rows_of(chosen);
                wrong.extend(rows.iter().map(|&row| row as usize).filter(|row| !right.contains(row)));
            });
            let error = wrong.iter().map(|&row| weights[row]).sum::<f64>() / weights.iter().sum::<f64>();
            if wrong.is_empty() {
                trees.push(tree);
                break;
            }
            if error >= 1.0 - 1.0 / classes as f64 {
                break;
            }
            let say = self.learning_rate * ((1.0 - error) / error * (classes - 1) as f64).ln();
            tree.weight = say.clamp(1e-90, 1e90);
            trees.push(tree);
            let factor = say.exp();
            wrong.iter().for_each(|&row| weights[row] *= factor);
        }
        if trees.is_empty() {
            let message =
                "AdaBoost's first tree is no better than chance; try deeper trees or other features";
            return Err(Error::Data(message.into()));
        }
        let (features, base) = (table.columns.len(), vec![0.0; outputs]);
        Ok(TreeModel {
            features,
            classes,
            link: Link::Samme,
            importance: Importance::ShareOfEachTree,
            base,
            trees,
        })
    }
}

/// 1 for the chosen class, and -1 shared by the others. Two classes have one vote: their difference.
fn cast_vote(chosen: usize, votes: &mut [f32]) {
    if let [difference] = votes {
        *difference = if chosen == 1 { 2.0 } else { -2.0 };
    } else {
        votes.fill(-1.0 / (votes.len() - 1) as f32);
        votes[chosen] = 1.0;
    }
}
