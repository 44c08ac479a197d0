//! The k-nearest-neighbors classifier.

use ndarray::{Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};

use super::{Index, Metric, Neighbors, shares};
use crate::memo::Memo;
use crate::numeric::{Table, matrix, normalize};
use crate::share::share;
use crate::{
    ClassWeight, Context, Data, Missing, Result, check_input, check_model, check_setting, check_values,
    check_width,
};

/// Neighbors held at once while predicting, to bound the memory.
const NEIGHBORS_AT_ONCE: usize = 1 << 19;
/// Values of queries that are checked and then searched for, while they are still in the cache.
const VALUES_AT_ONCE: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NeighborWeights {
    Uniform,
    /// One over the distance. If any neighbor coincides with the query, only those count.
    Distance,
}

/// The settings of `knn`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    /// All rows vote if there are fewer.
    pub n_neighbors: usize,
    pub weights: NeighborWeights,
    /// 1 for Manhattan distance, 2 for Euclidean.
    pub p: u32,
    /// Multiplies the votes.
    pub class_weight: ClassWeight,
}

impl Default for Knn {
    fn default() -> Self {
        Self { n_neighbors: 5, weights: NeighborWeights::Uniform, p: 2, class_weight: ClassWeight::None }
    }
}

impl Knn {
    pub fn check(&self) -> Result<()> {
        check_setting(self.n_neighbors >= 1, "n_neighbors", self.n_neighbors, "at least 1")?;
        check_setting(matches!(self.p, 1 | 2), "p", self.p, "1 or 2")
    }

    pub fn fit(&self, data: &Data) -> Result<KnnModel> {
        self.check()?;
        data.check(Missing::Refused)?;
        let ballot = Ballot::new(self, data)?;
        let kept = data.with_weight_only();
        Ok(KnnModel { ballot, x: kept.x, y: kept.y, weights: kept.weights, index: Memo::default() })
    }
}

/// How neighbors are found and counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Ballot {
    n_neighbors: usize,
    weights: NeighborWeights,
    p: u32,
    class_factors: Vec<f64>,
}

impl Ballot {
    fn new(settings: &Knn, data: &Data) -> Result<Self> {
        let Knn { n_neighbors, weights, p, ref class_weight } = *settings;
        Ok(Self { n_neighbors, weights, p, class_factors: class_weight.factors(data)? })
    }
}

/// Holds every training row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KnnModel {
    ballot: Ballot,
    x: Array2<f64>,
    y: Vec<u32>,
    weights: Option<Vec<f64>>,
    #[serde(skip)]
    index: Memo<Index>,
}

impl KnnModel {
    pub fn features(&self) -> usize {
        self.x.ncols()
    }

    pub fn classes(&self) -> usize {
        self.ballot.class_factors.len()
    }

    pub fn validate(&self) -> Result<()> {
        let data = Data::new(self.x.view(), &self.y, self.classes()).with_weights(self.weights.as_deref());
        let sound = data.check(Missing::Refused).is_ok()
            && ClassWeight::Given(self.ballot.class_factors.clone()).factors(&data).is_ok()
            && self.ballot.n_neighbors >= 1
            && matches!(self.ballot.p, 1 | 2);
        check_model(sound, "its stored rows or neighbor settings are malformed")
    }

    /// The nearest training rows, numbered among those that had weight.
    pub fn neighbors(&self, x: ArrayView2<f64>, count: usize) -> Result<Neighbors> {
        check_setting(count >= 1, "n_neighbors", count, "at least 1")?;
        check_input(x, self.features(), Missing::Refused)?;
        self.search(x, count, self.ballot.p, &Context::default())
    }

    pub fn predict_proba(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.poll(x, std::slice::from_ref(&self.ballot), &Context::default())?.remove(0))
    }

    fn search(&self, x: ArrayView2<f64>, count: usize, p: u32, context: &Context) -> Result<Neighbors> {
        let index = self.index.get(|| Index::new(self.x.view()));
        let metric = if p == 1 { Metric::Manhattan } else { Metric::Euclidean };
        index.search(&Table::new(self.x.view()), &Table::new(x), count, metric, context)
    }

    /// One search serves all the ballots, which must share their `p`.
    fn poll(&self, x: ArrayView2<f64>, ballots: &[Ballot], context: &Context) -> Result<Vec<Array2<f64>>> {
        check_width(x, self.features())?;
        let most = ballots.iter().map(|ballot| ballot.n_neighbors).fold(1, usize::max).min(self.y.len());
        let classes = self.classes();
        let step = NEIGHBORS_AT_ONCE.div_ceil(most).min(VALUES_AT_ONCE.div_ceil(x.ncols()));
        let mut results = vec![vec![0.0; x.nrows() * classes]; ballots.len()];
        for first in (0..x.nrows()).step_by(step) {
            let queries = x.slice(s![first..x.nrows().min(first + step), ..]);
            // The second check names the row by its place in the whole table.
            check_values(queries, Missing::Refused).or_else(|_| check_values(x, Missing::Refused))?;
            let found = self.search(queries, most, ballots[0].p, context)?;
            for (ballot, votes) in ballots.iter().zip(&mut results) {
                for (neighbors, votes) in found.iter().zip(votes[first * classes..].chunks_mut(classes)) {
                    let nearest = neighbors[0].distance;
                    for (neighbor, share) in shares(neighbors, self.weights.as_deref(), ballot.n_neighbors) {
                        let equal =
                            ballot.weights == NeighborWeights::Uniform || neighbor.distance == nearest;
                        let class = self.y[neighbor.row] as usize;
                        let closeness = if equal { 1.0 } else { nearest / neighbor.distance };
                        votes[class] += share * closeness * ballot.class_factors[class];
                    }
                    normalize(votes);
                }
            }
        }
        Ok(results.into_iter().map(|votes| matrix(x.nrows(), classes, votes)).collect())
    }
}

pub(crate) fn predict_grid(
    grid: &[&Knn],
    data: &Data,
    test: ArrayView2<f64>,
    context: &Context,
) -> Result<Vec<Array2<f64>>> {
    let model = Knn::default().fit(data)?;
    share(grid, &|a, b| a.p == b.p, &|grid| {
        let ballots: Vec<Ballot> =
            grid.iter().map(|settings| Ballot::new(settings, data)).collect::<Result<_>>()?;
        model.poll(test, &ballots, context)
    })
}
