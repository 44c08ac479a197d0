//! Fitting a grid of settings, with one machine for each pair of classes.

use super::kernel::Kernel;
use super::pair::Pair;
use super::{Support, Svm, SvmModel};
use crate::classes::{Present, pairs};
use crate::numeric::{Moments, Table, parallel};
use crate::share::share;
use crate::{Context, Data, Error, Missing, Result, folds};

/// The time of a kernel machine grows with the square of the rows, so more than this are refused.
pub const MOST_KERNEL_ROWS: usize = 200_000;
const PROBABILITY_FOLDS: usize = 5;

impl Svm {
    pub fn fit(&self, data: &Data, context: &Context) -> Result<SvmModel> {
        Ok(self.fit_with_support(data, context)?.0)
    }

    /// Also tells which training rows are the support vectors, which the model does not record.
    pub fn fit_with_support(&self, data: &Data, context: &Context) -> Result<(SvmModel, Support)> {
        Ok(fit_grid(&[self], data, context)?.remove(0))
    }
}

pub(crate) fn check_kernel_rows(rows: usize) -> Result<()> {
    if rows <= MOST_KERNEL_ROWS {
        return Ok(());
    }
    Err(Error::Data(format!(
        "a kernel SVM takes at most {MOST_KERNEL_ROWS} rows, and there are {rows}; \
         use the linear kernel or `kernel-logistic`"
    )))
}

pub(crate) fn fit_grid(grid: &[&Svm], data: &Data, context: &Context) -> Result<Vec<(SvmModel, Support)>> {
    grid.iter().try_for_each(|settings| settings.check())?;
    data.check_shape()?;
    if grid.iter().any(|settings| settings.stores_rows()) {
        check_kernel_rows(data.rows())?;
    }
    let table = Table::new(data.x);
    let data = &data.with_x(table.view());
    let moments = Moments::new(&table, data.weights, Missing::Refused)?;
    data.check_classes()?;
    let splits = match grid.iter().any(|settings| settings.probability) {
        true => match folds::inner(data, PROBABILITY_FOLDS, context) {
            Err(Error::SmallClass { .. }) => Vec::new(),
            other => other?,
        },
        false => Vec::new(),
    };
    let mut fold_of_row = vec![0; data.rows()];
    for (fold, split) in splits.iter().enumerate() {
        split.test.iter().for_each(|&row| fold_of_row[row] = fold as u8);
    }

    let kernel_of = |settings: &Svm| Kernel::new(settings, &moments);
    let same = |a: &Svm, b: &Svm| kernel_of(a) == kernel_of(b) && a.class_weight == b.class_weight;
    share(grid, &same, &|path| {
        let kernel = kernel_of(path[0]);
        let weights = path[0].class_weight.row_weights(data)?;
        let weighted = data.with_x(data.x.view()).with_weights(weights.as_deref());
        let present = Present::new(&weighted.class_totals());
        let center = kernel.center(&moments);
        let contests: Vec<(usize, usize)> = pairs(present.len()).collect();
        let fits = parallel::try_map(contests.len(), &|index| {
            let (first, second) = (present.labels()[contests[index].0], present.labels()[contests[index].1]);
            // scikit-learn's signs: the second class is positive if there are two, else the first.
            let positive = if present.len() == 2 { second } else { first };
            let takes_part =
                |&row: &usize| [first, second].contains(&data.y[row]) && weighted.weight(row) > 0.0;
            let rows: Vec<usize> = (0..data.rows()).filter(takes_part).collect();
            let pair = Pair {
                positive: rows.iter().map(|&row| data.y[row] == positive).collect(),
                costs: rows.iter().map(|&row| weighted.weight(row)).collect(),
                weights: data.weights.map(|weights| crate::pick(weights, &rows)),
                fold_of_row: crate::pick(&fold_of_row, &rows),
                folds: splits.len(),
                table: &table,
                rows,
                center: &center,
                kernel,
                context,
            };
            pair.fit_path(path)
        })?;
        let model = |index: usize| {
            let fits: Vec<_> = fits.iter().map(|path| &path[index]).collect();
            SvmModel::assemble(data, &present, kernel, &center, &fits)
        };
        Ok((0..path.len()).map(model).collect())
    })
}
