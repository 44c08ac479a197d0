//! Dates, and what held on the day of a sample.

use hemalens_lab::hemostasis::{Topic, Value};
use hemalens_lab::workup::{Record, Workup};
use jiff::civil::Date;

use super::known::Known;

/// What is stated of a topic for the day on which `record` was sampled. A blank does not end a drug or a
/// disease, so the last statement holds for `lasting_days`, and an undated one holds for any day.
pub(super) fn at_sampling<'a>(
    workup: &'a Workup,
    record: &'a Record,
    topic: Topic,
    lasting_days: i32,
) -> Vec<&'a Value> {
    let on = |day: Option<Date>| -> Vec<&Value> {
        workup.stated(topic).filter(|(other, _)| other.date == day).map(|(_, value)| value).collect()
    };
    let Some(sampled) = record.date else {
        let anywhere = || workup.stated(topic).map(|(_, value)| value).collect();
        return record.get(topic).map_or_else(anywhere, |own| vec![own]);
    };
    let days = workup.stated(topic).filter_map(|(other, _)| other.date);
    match days.filter(|day| (0..=lasting_days).contains(&days_between(*day, sampled))).max() {
        Some(day) if day == sampled => on(Some(day)),
        Some(day) => [on(Some(day)), on(None)].concat(),
        None => on(None),
    }
}

pub(super) fn days_between(earlier: Date, later: Date) -> i32 {
    (later.duration_since(earlier).as_hours() / 24) as i32
}

/// Whether two dates, in either order, are at most `years` apart.
pub(super) fn within_years(first: Option<Date>, second: Option<Date>, years: i16) -> Known {
    let (Some(first), Some(second)) = (first, second) else { return Known::Maybe };
    (first.max(second) <= first.min(second).saturating_add(jiff::Span::new().years(years))).into()
}

pub(super) fn weeks_after(date: Date, weeks: u8) -> Date {
    date.saturating_add(jiff::Span::new().weeks(weeks))
}
