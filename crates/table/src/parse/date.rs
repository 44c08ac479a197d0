//! Dates and times. Which number is the day is inferred from a column or stated, never guessed.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::{Date, Time, date};
use serde::{Deserialize, Serialize};

use super::number::NumberStyle;
use super::words::WORDS;
use crate::{Cell, Note, Parameter};

/// A date as the laboratory wrote it, with the time and its offset from UTC where given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment {
    pub date: Date,
    pub time: Option<Time>,
    pub offset_minutes: Option<i16>,
}

impl From<Date> for Moment {
    fn from(date: Date) -> Self {
        Self { date, time: None, offset_minutes: None }
    }
}

/// ISO 8601.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(time) = self.time else { return write!(f, "{}", self.date) };
        write!(f, "{}", self.date.to_datetime(time))?;
        let Some(offset) = self.offset_minutes else { return Ok(()) };
        write!(f, "{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

pub fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DateStyle {
    day_first: bool,
    month_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateError {
    Unreadable,
    Ambiguous { day_first: Moment, month_first: Moment },
}

impl DateError {
    /// What is wrong with the date that is written so.
    pub fn about(self, text: &str) -> Note {
        let text = crate::quoted(text);
        match self {
            Self::Unreadable => Note::new(format!("{text} is not a date; write it as 2026-03-02")),
            Self::Ambiguous { .. } => Note::new(format!("{text} can be read day first or month first"))
                .or_else(Parameter::Dates.to("state the order of dates")),
        }
    }
}

impl From<DateOrder> for DateStyle {
    fn from(order: DateOrder) -> Self {
        Self { day_first: order == DateOrder::DayFirst, month_first: order == DateOrder::MonthFirst }
    }
}

impl DateStyle {
    /// The order that these cells show. Where they show both, neither is trusted.
    pub fn of<'a>(cells: impl IntoIterator<Item = impl Into<Cell<'a>>>) -> Self {
        let mut style = Self::default();
        for cell in cells {
            if let Cell::Text(text) = cell.into()
                && text.contains(['/', '-', ' ', '／'])
                && let Some(Written::Either(day_first, month_first)) = written(&text)
            {
                style.day_first |= day_first.is_some() && month_first.is_none();
                style.month_first |= month_first.is_some() && day_first.is_none();
            }
        }
        style
    }

    /// This style, or another where the cells showed none.
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::default() { other() } else { self }
    }

    pub fn moment(self, text: &str) -> Result<Moment, DateError> {
        match written(text).ok_or(DateError::Unreadable)? {
            Written::Certain(moment) => Ok(moment),
            Written::Either(Some(day_first), Some(month_first)) if day_first != month_first => {
                match (self.day_first, self.month_first) {
                    (true, false) => Ok(day_first),
                    (false, true) => Ok(month_first),
                    _ => Err(DateError::Ambiguous { day_first, month_first }),
                }
            }
            Written::Either(day_first, month_first) => day_first.or(month_first).ok_or(DateError::Unreadable),
        }
    }
}

enum Written {
    Certain(Moment),
    /// Read day first, and month first.
    Either(Option<Moment>, Option<Moment>),
}

fn written(text: &str) -> Option<Written> {
    if text.len() > 60 {
        return None;
    }
    if let Some(moment) = iso(text).or_else(|| compact_moment(text)).or_else(|| serial(text)) {
        return Some(Written::Certain(moment));
    }
    let text = deunicode::deunicode(text);
    let clock =
        text.find(':').map(|colon| text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (day, clock) = text.split_at(clock.unwrap_or(text.len()));
    let (time, offset_minutes) =
        if clock.is_empty() { (None, None) } else { time_of_day(clock).map(|(t, o)| (Some(t), o))? };

    let (mut numbers, mut named_month) = (Vec::new(), None);
    let runs = day.as_bytes().chunk_by(|a, b| {
        (a.is_ascii_digit(), a.is_ascii_alphabetic()) == (b.is_ascii_digit(), b.is_ascii_alphabetic())
    });
    for run in runs.filter_map(|run| str::from_utf8(run).ok()) {
        if run.starts_with(|c: char| c.is_ascii_digit()) {
            numbers.push(run);
        } else if let Some(month) = WORDS.month_names.iter().position(|names| names.has(run)) {
            named_month = Some((month + 1).to_string());
        } else if !WORDS.date_fillers.has(run) && !run.chars().all(|c| " ,./-".contains(c)) {
            return None;
        }
    }
    let on = |year, month, day| Some(Moment { date: calendar(year, month, day)?, time, offset_minutes });
    let certain = match (numbers.as_slice(), named_month.as_deref()) {
        (&[year, day], Some(month)) if year.len() == 4 => on(year, month, day),
        (&[day, year], Some(month)) => on(year, month, day),
        (&[year, month, day], None) if year.len() == 4 => on(year, month, day),
        // Nobody writes the month first with dots.
        (&[first, month, year], None) if day.contains('.') => on(year, month, first),
        (&[a, b, year], None) => return Some(Written::Either(on(year, b, a), on(year, a, b))),
        _ => None,
    };
    certain.map(Written::Certain)
}

/// The usual spelling, quickly.
fn iso(text: &str) -> Option<Moment> {
    let (day, clock) = text
        .split_at_checked(10)
        .filter(|(day, _)| matches!(day.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]))?;
    let date = calendar(&day[..4], &day[5..7], &day[8..])?;
    if clock.is_empty() {
        return Some(date.into());
    }
    let (time, offset_minutes) = time_of_day(clock.strip_prefix(['T', ' '])?)?;
    Some(Moment { date, time: Some(time), offset_minutes })
}

fn calendar(year: &str, month: &str, day: &str) -> Option<Date> {
    let number: i16 = year.parse().ok()?;
    let year = match year.len() {
        4 => number,
        // Samples and births lie in the past.
        2 if 2000 + number <= today().year() => 2000 + number,
        2 => 1900 + number,
        _ => return None,
    };
    Date::new(year, month.parse().ok()?, day.parse().ok()?).ok().filter(|_| (1880..=2250).contains(&year))
}

/// `YYYYMMDD[HH[MM[SS[.S]]]][+ZZZZ]`, as in HL7 and ASTM.
pub fn compact_moment(text: &str) -> Option<Moment> {
    let (stamp, zone) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let digits = stamp.split('.').next()?;
    if !matches!(digits.len(), 8 | 10 | 12 | 14) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let date = calendar(&digits[..4], &digits[4..6], &digits[6..8])?;
    if digits.len() == 8 {
        return Some(date.into());
    }
    let pair = |at: usize| digits.get(at..at + 2).and_then(|pair| pair.parse().ok()).unwrap_or(0);
    Some(Moment { date, time: Time::new(pair(8), pair(10), pair(12), 0).ok(), offset_minutes: offset(zone) })
}

/// A spreadsheet's day number, from 1927 to 2064.
fn serial(text: &str) -> Option<Moment> {
    let days = NumberStyle::POINT.number(text).filter(|days| (10_000.0..60_000.0).contains(days))?;
    let at =
        date(1899, 12, 30).at(0, 0, 0, 0).checked_add(((days * 86_400.0).round() as i64).seconds()).ok()?;
    Some(Moment { date: at.date(), time: (days.fract() > 0.0).then(|| at.time()), offset_minutes: None })
}

/// As in `9:05`, `09:05:30.120+02:00` or `9:05 PM`, with the offset from UTC in minutes.
pub fn time_of_day(text: &str) -> Option<(Time, Option<i16>)> {
    let (clock, rest) =
        text.split_at(text.find(|c| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(text.len()));
    let mut parts = clock.split([':', '.']).map(|part| part.parse::<i8>().ok());
    let (hour, minute, second) = (parts.next()??, parts.next()??, parts.next().flatten().unwrap_or(0));
    let hour = match rest.trim().get(..1) {
        Some("a" | "A") if hour <= 12 => hour % 12,
        Some("p" | "P") if hour <= 12 => hour % 12 + 12,
        _ => hour,
    };
    Some((Time::new(hour, minute, second, 0).ok()?, offset(rest.trim())))
}

fn offset(zone: &str) -> Option<i16> {
    if matches!(zone, "Z" | "z" | "UTC" | "GMT") {
        return Some(0);
    }
    let digits = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let number = i16::try_from(digits.parse::<u16>().ok()?).ok()?;
    let minutes = if digits.len() == 2 { number * 60 } else { number / 100 * 60 + number % 100 };
    (minutes <= 14 * 60).then_some(if zone.starts_with('-') { -minutes } else { minutes })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(style: DateStyle, text: &str) -> String {
        style.moment(text).map_or_else(|error| format!("{error:?}"), |moment| moment.to_string())
    }

    #[test]
    fn certain_spellings_need_no_style() {
        for text in [
            "2026-03-02",
            "2026/3/2",
            "20260302",
            "02.03.2026",
            "2 Mar 2026",
            "March 2nd, 2026",
            "02-MAR-26",
            "2 mars 2026",
            "2026年3月2日",
            "46083",
        ] {
            assert_eq!(read(DateStyle::default(), text), "2026-03-02", "{text}");
        }
        for text in ["2026-03-02T21:05:00.000-03:30", "202603022105-0330"] {
            assert_eq!(read(DateStyle::default(), text), "2026-03-02T21:05:00-03:30");
        }
        assert_eq!(read(DateStyle::default(), "3/14/2026 9:05 PM"), "2026-03-14T21:05:00");
        for text in ["2026-02-30", "since 2020-01-01", "<2020-01-01", "2020", "yes", "13/13/2026"] {
            assert_eq!(read(DateStyle::default(), text), "Unreadable", "{text}");
        }
    }

    #[test]
    fn day_and_month_are_never_guessed() {
        assert_eq!(read(DateStyle::of(["23/02/2026"]), "02/03/2026"), "2026-03-02");
        assert_eq!(read(DateStyle::of(["2/23/2026"]), "02/03/2026"), "2026-02-03");
        assert!(read(DateStyle::of(["01/03/2026"]), "02/03/2026").starts_with("Ambiguous"));
        assert!(read(DateStyle::of(["23/02/2026", "2/23/2026"]), "02/03/2026").starts_with("Ambiguous"));
    }
}
