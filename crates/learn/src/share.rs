//! Doing once the work that several settings of a grid have in common.

use crate::Result;
use crate::numeric::parallel;

/// Gives one result for each of a group of settings.
pub(crate) type GroupWork<'a, T, R> = dyn Fn(&[&T]) -> Result<Vec<R>> + Sync + 'a;

/// Sorts settings into groups that are the `same` in some costly respect, works on the groups in
/// parallel, and returns the results in the order of `grid`.
pub(crate) fn share<T: Sync, R: Send>(
    grid: &[&T],
    same: &dyn Fn(&T, &T) -> bool,
    work: &GroupWork<T, R>,
) -> Result<Vec<R>> {
    let mut groups: Vec<Vec<&T>> = Vec::new();
    let mut group_of = Vec::with_capacity(grid.len());
    for &settings in grid {
        let group = groups.iter().position(|group| same(group[0], settings)).unwrap_or_else(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push(settings);
        group_of.push(group);
    }
    let results = parallel::try_map(groups.len(), &|group| work(&groups[group]))?;
    let mut results: Vec<_> = results.into_iter().map(Vec::into_iter).collect();
    Ok(group_of.into_iter().filter_map(|group| results[group].next()).collect())
}
