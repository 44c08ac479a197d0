//! A result held against the reference range that was sent with it, since not every laboratory sends flags.

use hemalens_table::parse::NumberStyle;

use crate::{Bound, Flag};

/// `range` is written as `60-150`, `<1.2` or `>=70`. `None` within it, or if either is no number.
pub(crate) fn flag_by_range(value: &str, range: &str) -> Option<Flag> {
    let read = |text: &str| Some(NumberStyle::POINT.quantity(text.trim().replace(',', "."))?.0);
    let (low, high) = match range.split_once(['-', '–']) {
        Some((low, high)) => (read(low).map(|low| low.value), read(high).map(|high| high.value)),
        None => match read(range).map(|limit| (limit.bound, limit.value))? {
            (Bound::Below | Bound::AtMost, limit) => (None, Some(limit)),
            (Bound::Above | Bound::AtLeast, limit) => (Some(limit), None),
            (Bound::Exact, _) => return None,
        },
    };
    let result = read(value)?;
    let is_low =
        !matches!(result.bound, Bound::Above | Bound::AtLeast) && low.is_some_and(|low| result.value < low);
    let is_high =
        !matches!(result.bound, Bound::Below | Bound::AtMost) && high.is_some_and(|high| result.value > high);
    is_low.then_some(Flag::Low).or(is_high.then_some(Flag::High))
}
