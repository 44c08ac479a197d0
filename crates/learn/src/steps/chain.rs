//! Fitting and applying several steps in order.

use ndarray::{Array2, ArrayView2, CowArray};

use super::{Outcome, Step, Transform};
use crate::{Context, Data, Dataset, Result};

/// Training rows after a chain of steps, and the transforms that do the same to other rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Prepared {
    pub data: Dataset,
    pub transforms: Vec<Transform>,
    /// Sentences for the user, where a step could not do as asked.
    pub notes: Vec<String>,
    pub removed: usize,
    pub added: usize,
}

/// Fits each step on what the ones before it gave. Rows of weight 0 are left out first.
pub fn prepare(steps: &[Step], data: &Data, context: &Context) -> Result<Prepared> {
    data.check_shape()?;
    let data = data.with_weight_only();
    let mut prepared = Prepared { data, transforms: Vec::new(), notes: Vec::new(), removed: 0, added: 0 };
    for (place, step) in steps.iter().enumerate() {
        match step.fit(&prepared.data.view(), &context.at(place))? {
            Outcome::Transform(transform) => {
                prepared.data.x = transform.apply(prepared.data.x.view())?;
                prepared.transforms.push(transform);
            }
            Outcome::Rows(rows, notes) => {
                prepared.removed += prepared.data.y.len().saturating_sub(rows.y.len());
                prepared.added += rows.y.len().saturating_sub(prepared.data.y.len());
                prepared.notes.extend(notes);
                prepared.data = rows;
            }
        }
    }
    Ok(prepared)
}

/// Applies the transforms in order.
pub fn apply(transforms: &[Transform], x: ArrayView2<f64>) -> Result<Array2<f64>> {
    Ok(apply_lazily(transforms, x)?.into_owned())
}

/// Like [`apply`], without a copy when there is nothing to do.
pub(crate) fn apply_lazily<'a>(
    transforms: &[Transform],
    x: ArrayView2<'a, f64>,
) -> Result<CowArray<'a, f64, ndarray::Ix2>> {
    transforms.iter().try_fold(x.into(), |x: CowArray<_, _>, transform| Ok(transform.apply(x.view())?.into()))
}
