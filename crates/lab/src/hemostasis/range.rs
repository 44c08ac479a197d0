//! A result held against the reference range that was sent with it, since not every laboratory sends flags.

use hemalens_table::parse::{NumberStyle, WORDS, name_key};

use crate::{Bound, Flag, Reading};

/// What the laboratory says of a result, by its flag or its range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mark {
    pub flag: Option<Flag>,
    /// It is flagged as normal, or lies within its range. Having no flag shows nothing.
    pub is_normal: bool,
}

impl Mark {
    pub fn of(flag: Option<Flag>) -> Self {
        Self { flag, is_normal: false }
    }

    /// With a flag as it was written.
    pub fn flagged(self, text: &str) -> Self {
        Self { is_normal: self.is_normal || name_key(text) == "n" || WORDS.normal.has(text), ..self }
    }

    /// A range or a value that cannot be read changes nothing.
    pub fn ranged(self, value: &str, range: &str) -> Self {
        let (Some((low, high)), Some(result)) = (limits(range), number(value)) else { return self };
        let (may_be_lower, may_be_higher) = (
            matches!(result.bound, Bound::Below | Bound::AtMost),
            matches!(result.bound, Bound::Above | Bound::AtLeast),
        );
        let is_low = !may_be_higher && low.is_some_and(|low| result.value < low);
        let is_high = !may_be_lower && high.is_some_and(|high| result.value > high);
        let is_within = low.is_none_or(|low| result.value >= low && (!may_be_lower || low == 0.0))
            && high.is_none_or(|high| result.value <= high && !may_be_higher);
        Self {
            flag: self.flag.or(is_low.then_some(Flag::Low)).or(is_high.then_some(Flag::High)),
            is_normal: self.is_normal || is_within,
        }
    }
}

fn number(text: &str) -> Option<Reading> {
    Some(NumberStyle::POINT.quantity(text.trim().replace(',', "."))?.0)
}

/// Two numbers are the limits, whatever stands between them: `60-150`, `60 to 150 %`, `(60 bis 150)`. One needs a
/// side: `<1.2`, `up to 1.2`, `70 or more`, or FHIR's `70-null`.
fn limits(range: &str) -> Option<(Option<f64>, Option<f64>)> {
    // A unit may have digits of its own.
    let range = ["x10", "×10", "10^", "10*", "10e"]
        .iter()
        .fold(range.to_lowercase(), |range, power| range.split(power).next().unwrap_or_default().to_owned());
    let range = range.replace("..", " - ").replace(',', ".");
    let digits =
        range.split(|c: char| !c.is_ascii_digit() && c != '.').map(|part| part.trim_end_matches('.'));
    let numbers = digits.filter(|part| !part.is_empty()).map(|part| part.parse().ok());
    let says = |signs: &[&str]| signs.iter().any(|sign| range.contains(sign));
    let is_upper =
        says(&["<", "≤", "up to", "upto", "less", "below", "under", "max", "bis", "hasta", "null-"]);
    let is_lower = says(&[">", "≥", "more", "greater", "above", "over", "least", "-null"]);
    match numbers.collect::<Option<Vec<f64>>>()?[..] {
        // With a sign, two numbers are grades, as in `<20 negative, >40 positive`.
        [low, high] if low <= high && !says(&["<", ">", "≤", "≥"]) => Some((Some(low), Some(high))),
        _ if says(&["pos", "abnorm"]) => None,
        [limit] if is_upper != is_lower => Some((is_lower.then_some(limit), is_upper.then_some(limit))),
        [limit] if range.trim_start().starts_with('-') => Some((None, Some(limit))),
        [limit] if range.trim_end().ends_with('-') => Some((Some(limit), None)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_however_it_is_written() {
        let ranges = "60-150|60 to 150|60 – 150 %|(60,0 bis 150,0)|[60;150]|60..150|60~150|de 60 à 150|>60|≥ 60 %|\
            60 or more|60-null|60-150 x10^9/L";
        for range in ranges.split('|') {
            assert_eq!(Mark::default().ranged("30", range), Mark::of(Some(Flag::Low)), "{range}");
            assert_eq!(Mark::default().ranged("90", range), Mark { flag: None, is_normal: true }, "{range}");
        }
        for range in ["<1.2", "up to 1,2", "less than 1.2", "null-1.2"] {
            assert_eq!(Mark::default().ranged("1.8", range).flag, Some(Flag::High), "{range}");
        }
        for range in ["", "see note", "60", "150-60", "<20 negative, >40 positive", "positive >40"] {
            assert_eq!(Mark::default().ranged("90", range), Mark::default(), "{range}");
        }
    }
}
