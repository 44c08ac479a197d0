//! Dates and times that are stored as counts, in ISO 8601.

use jiff::SignedDuration;
use jiff::civil::{Date, Time, date};

use crate::parse::Moment;

/// From which Stata and SAS count.
pub(super) const YEAR_1960: Date = date(1960, 1, 1);
pub(super) const DAY: f64 = 86_400.0;

pub(super) fn moment(epoch: Date, seconds: f64) -> Option<String> {
    let since = SignedDuration::from_secs(seconds.round() as i64);
    let at = epoch.to_datetime(Time::midnight()).checked_add(since).ok()?;
    let time = Some(at.time()).filter(|time| *time != Time::midnight());
    (at.year() > 0).then(|| Moment { time, ..at.date().into() }.to_string())
}

pub(super) fn day_since_1960(days: f64) -> Option<String> {
    moment(YEAR_1960, days.floor() * DAY)
}

/// A time of day, or a length of time.
pub(super) fn clock(seconds: f64) -> Option<String> {
    let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs().round() as u64);
    Some(format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60))
}
