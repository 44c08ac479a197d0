//! Gradient boosting of the log loss: Friedman's, with XGBoost's Newton steps, and ordinal.
//!
//! The table is in order of class, so each problem that is boosted ("this class", "above this grade",
//! "outside the order") is a list of neighboring ranges of rows.

use super::binned::Binned;
use super::gradients::{Scores, Softmax, Weights, softmax_terms};
use super::grow::Grower;
use super::link::Link;
use super::model::{Importance, TreeModel};
use super::sampling::{Generator, draw_rows, generator};
use super::settings::{Limits, Splitter};
use super::targets::{Objective, Penalties, Targets};
use super::tree::Tree;
use crate::numeric::parallel::{spread, try_map};
use crate::{Context, Error, Result, check_setting};

/// Keeps the sum of a million leaves finite in 32 bits.
const LARGEST_STEP: f64 = 1e30;

#[derive(Debug, Clone, PartialEq)]
pub struct Boosting {
    pub learning_rate: f64,
    pub subsample: f64,
    /// `None` for Friedman's boosting.
    pub penalties: Option<Penalties>,
    pub features_per_tree: usize,
    pub positive_weight: f64,
    pub base_score: Option<f64>,
    /// How many leading classes are ordered, for ordinal boosting.
    pub ordered: Option<usize>,
}

/// One raw score, and what grows its trees.
struct Output<'a> {
    scores: Scores,
    targets: Targets,
    grower: Grower<'a>,
    unsampled: Vec<u32>,
    rng: Generator,
    base: f64,
    trees: Vec<Tree>,
}

impl Boosting {
    pub fn fit(
        &self,
        table: &Binned,
        limits: &Limits,
        rounds: usize,
        context: &Context,
    ) -> Result<TreeModel> {
        let problems = self.problems(table)?;
        let fitted = try_map(problems.len(), &|place| {
            self.boost(table, limits, &problems[place], rounds, &context.at(place))
        })?;
        let (base, mut by_output): (Vec<f64>, Vec<_>) =
            fitted.into_iter().flatten().map(|(base, trees)| (base, trees.into_iter())).unzip();
        let mut trees = Vec::with_capacity(rounds * base.len());
        for output in (0..base.len()).cycle().take(rounds * base.len()) {
            let mut tree = by_output[output].next().expect("each output has a tree for every round");
            tree.first_output = output;
            trees.push(tree);
        }
        Ok(TreeModel {
            features: table.columns.len(),
            classes: table.classes(),
            link: self.ordered.map_or(Link::Logit, |ordered| Link::Ordinal { ordered }),
            importance: self.penalties.map_or(Importance::DecreaseInImpurity, |_| Importance::MeanGain),
            base,
            trees,
        })
    }

    /// For each problem, the rows at which its classes begin and at which its last one ends.
    fn problems(&self, table: &Binned) -> Result<Vec<Vec<u32>>> {
        let (starts, classes) = (&table.class_starts, table.classes());
        let Some(ordered) = self.ordered else { return Ok(vec![starts.clone()]) };
        check_setting(
            ordered <= classes,
            "ordered_classes",
            ordered,
            &format!("at most the {classes} classes"),
        )?;
        if starts[ordered] == 0 {
            return Err(Error::Data("no training row belongs to one of the ordered classes".into()));
        }
        let gate = (ordered < classes).then(|| [&[0], &starts[ordered..]].concat());
        Ok(gate
            .into_iter()
            .chain((1..ordered).map(|grade| vec![0, starts[grade], starts[ordered]]))
            .collect())
    }

    /// The starting score and the trees of each output of one problem.
    fn boost(
        &self,
        table: &Binned,
        limits: &Limits,
        starts: &[u32],
        rounds: usize,
        context: &Context,
    ) -> Result<Vec<(f64, Vec<Tree>)>> {
        let classes: Vec<_> = starts.windows(2).map(|pair| pair[0] as usize..pair[1] as usize).collect();
        let rows = starts[classes.len()] as usize;
        let (weights, bases) = self.weights_and_bases(&table.weights[..rows], &classes);
        let objective = self.penalties.map_or(Objective::Residuals, |penalties| {
            let [lambda, alpha, gamma, min_child_weight] =
                [penalties.lambda, penalties.alpha, penalties.gamma, penalties.min_child_weight]
                    .map(|value| (value / table.weight_unit).min(1e100));
            Objective::Newton(Penalties { lambda, alpha, gamma, min_child_weight })
        });
        let scored = classes[classes.len() - bases.len()..].iter().zip(bases).enumerate();
        let mut outputs: Vec<Output> = scored
            .map(|(place, (positives, base))| Output {
                scores: Scores::new(&weights, base, positives.clone()),
                targets: Targets::new(objective, weights.values.len(), vec![rows as u32]),
                grower: Grower::new(table, limits, Splitter::Best),
                unsampled: Vec::new(),
                rng: generator(&context.at(place)),
                base,
                trees: Vec::with_capacity(rounds),
            })
            .collect();

        let mut softmax = Softmax::default();
        let cycles = 4 * rows * table.columns.len() * outputs.len();
        for round in 0..rounds {
            context.check()?;
            if outputs.len() > 1 {
                softmax_terms(
                    &outputs.iter().map(|output| &output.scores.raw[..]).collect::<Vec<_>>(),
                    &mut softmax,
                );
            }
            let others = (outputs.len() > 1).then_some(&softmax);
            spread(&mut outputs, cycles, |output| {
                // The same generator gives every class of a round the same rows.
                let rng = generator(&context.at(classes.len() + round));
                let count = ((self.subsample * rows as f64) as usize).max(1);
                draw_rows(rng, rows, count, &mut output.grower.rows, &mut output.unsampled);
                if self.features_per_tree < table.columns.len() {
                    output.grower.choose_features(self.features_per_tree, &mut output.rng);
                }
                self.add_tree(output, &weights, others, classes.len());
            });
        }
        Ok(outputs.into_iter().map(|output| (output.base, output.trees)).collect())
    }

    fn weights_and_bases(&self, weights: &[f64], classes: &[std::ops::Range<usize>]) -> (Weights, Vec<f64>) {
        let mut weights = weights.to_vec();
        if let [_, positives] = classes {
            let factor = self.positive_weight.clamp(1e-12, 1e12);
            weights[positives.clone()].iter_mut().for_each(|weight| *weight *= factor);
        }
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let log_share = |rows: &std::ops::Range<usize>| {
            (weights[rows.clone()].iter().sum::<f64>() / total).max(f64::EPSILON).ln()
        };
        let logs: Vec<f64> = classes.iter().map(log_share).collect();
        let bases = match (&logs[..], self.base_score) {
            ([_, _], Some(score)) => vec![(score / (1.0 - score)).ln()],
            ([first, second], None) => vec![second - first],
            _ => logs.iter().map(|log| log - logs.iter().sum::<f64>() / logs.len() as f64).collect(),
        };
        (Weights::new(&weights), bases)
    }

    fn add_tree(&self, output: &mut Output, weights: &Weights, others: Option<&Softmax>, classes: usize) {
        let Output { scores, targets, grower, .. } = output;
        // Both methods damp the steps of several classes, each by its own factor.
        let damping = match (others, self.penalties) {
            (None, _) => 1.0,
            (Some(_), Some(_)) => 2.0,
            (Some(_), None) => classes as f32 / (classes - 1) as f32,
        };
        scores.differentiate(weights, others, damping);
        scores.set_targets(weights, targets);
        grower.grow(targets, &mut output.rng);
        let mut steps = Vec::with_capacity(64);
        let tree = grower.tree(targets, 1, |sums, rows, value| {
            let step = if let Objective::Newton(penalties) = targets.objective {
                let [curvature, residual] = targets.real(sums[0]);
                if curvature < penalties.min_child_weight { 0.0 } else { penalties.step(curvature, residual) }
            } else {
                scores.newton_step(weights, rows)
            };
            value[0] = (self.learning_rate * step).clamp(-LARGEST_STEP, LARGEST_STEP) as f32;
            steps.push((rows, value[0]));
        });
        scores.add_to_leaves(&steps, grower.leaves_ascend());
        if !output.unsampled.is_empty() {
            grower.route(&mut output.unsampled, |leaf, rows| scores.add(rows, tree.values[leaf]));
        }
        output.trees.push(tree);
    }
}
