//! Fitting a grid of settings, with one path along `C` for each loss.

use super::compact::Compact;
use super::objective::Objective;
use super::solver::{Penalty, Solver};
use super::terms::Expansion;
use super::{Logistic, LogisticModel, Terms};
use crate::classes::Present;
use crate::numeric::{Moments, Table, parallel};
use crate::share::share;
use crate::{ClassWeight, Context, Data, Missing, Result};

impl Logistic {
    pub fn fit(&self, data: &Data, context: &Context) -> Result<LogisticModel> {
        Ok(fit_grid(&[self], data, context)?.remove(0))
    }

    /// Settings with equal keys minimize the same loss on the same columns.
    fn loss_key(&self) -> (Terms, usize, usize, bool, &ClassWeight) {
        (self.terms, self.n_knots, self.degree, self.fit_intercept, &self.class_weight)
    }
}

pub(crate) fn fit_grid(grid: &[&Logistic], data: &Data, context: &Context) -> Result<Vec<LogisticModel>> {
    grid.iter().try_for_each(|settings| settings.check())?;
    data.check_shape()?;
    data.check_classes()?;
    share(grid, &|a, b| a.loss_key() == b.loss_key(), &|grid| fit_on_one_loss(grid, data, context))
}

fn fit_on_one_loss(grid: &[&Logistic], data: &Data, context: &Context) -> Result<Vec<LogisticModel>> {
    let first = grid[0];
    let weights = first.class_weight.row_weights(data)?;
    let expansion = Expansion::fit(first, data)?;
    let expanded = expansion.as_ref().map(|expansion| expansion.apply(data.x)).transpose()?;
    let table = Table::new(expanded.as_ref().map_or(data.x.view(), |expanded| expanded.view()));
    let totals = data.with_x(data.x.view()).with_weights(weights.as_deref()).class_totals();
    let present = Present::new(&totals);
    let cycles = 20 * table.product_cycles() * grid.len();
    let moments = Moments::new(&table, weights.as_deref(), Missing::Refused)?;
    let objective = Objective::new(table, data.y.into(), weights, &present, &totals);
    parallel::enter(cycles, &|| {
        let (sample, compact) = (objective.sample(), Compact::new(&objective.table, &moments));
        share(grid, &|a, b| a.l1_ratio == b.l1_ratio, &|path| {
            let mut order: Vec<usize> = (0..path.len()).collect();
            order.sort_by(|&a, &b| path[a].c.total_cmp(&path[b].c));
            let mut models = vec![None; path.len()];
            let mut start = None;
            for index in order {
                let settings = path[index];
                let penalty = Penalty::new(settings, &objective, &moments);
                let solver = Solver {
                    objective: &objective,
                    sample: sample.as_ref(),
                    compact: compact.as_ref(),
                    penalty: &penalty,
                    context,
                };
                let solution = solver.solve(start.as_deref(), settings.tol, settings.max_iter)?;
                models[index] = Some(LogisticModel::solved(&solution, &objective, expansion.clone())?);
                // Without a penalty the optimum may not be unique, and would then depend on the start.
                start = Some(solution.coefficients).filter(|_| settings.c.is_finite());
            }
            Ok(models.into_iter().flatten().collect())
        })
    })
}
