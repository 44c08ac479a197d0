//! The facts about the person, from a table's cells or a message's fields.
//!
//! Doubt never reassures: a transfusion that cannot be dated is undated, and an unreadable answer about a
//! transplant is a yes.

use hemalens_table::parse::{self, DateError, DateStyle, Span, WORDS, name_key, today};
use hemalens_table::{Cell, rounded};
use hemalens_wording::message;
use jiff::civil::Date;

use crate::field::Field;
use crate::{Moment, ReadOptions, Sample, Sex, Transfusion, quoted};

/// How one file writes dates and sex.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conventions {
    pub dates: DateStyle,
    pub sex_codes: Vec<(String, Sex)>,
}

impl From<&ReadOptions> for Conventions {
    fn from(options: &ReadOptions) -> Self {
        let sex_codes = options.sex_codes.iter().map(|(code, sex)| (code.clone(), *sex)).collect();
        Self { dates: options.dates.map(DateStyle::from).unwrap_or_default(), sex_codes }
    }
}

/// A date read day first and month first. Usually the two are the same.
#[derive(Clone, Copy, Debug)]
struct Readings([Date; 2]);

impl Readings {
    fn certain(self) -> Option<Date> {
        (self.0[0] == self.0[1]).then_some(self.0[0])
    }
}

/// Takes fields in any order, and settles those that depend on each other in [`finish`](Self::finish).
#[derive(Clone, Debug, Default)]
pub(crate) struct Person {
    birth: Option<Readings>,
    collected: Option<Readings>,
    transfused: Option<Readings>,
    transfusion_reported: bool,
    /// Set when a child's age depends on which number of a date is the day.
    pub age_is_ambiguous: bool,
}

impl Person {
    pub fn birth_date(&self) -> Option<Date> {
        self.birth?.certain()
    }

    /// `span` is the unit of a bare age or gestation.
    #[inline]
    pub fn read(
        &mut self,
        field: Field,
        text: &str,
        span: Option<Span>,
        how: &Conventions,
        sample: &mut Sample,
    ) {
        if parse::is_missing(text) {
            return;
        }
        let understood = match field {
            Field::Sex => {
                let coded = how
                    .sex_codes
                    .iter()
                    .find(|(code, _)| code.eq_ignore_ascii_case(text.trim_end_matches(".0")));
                sample.sex = coded.map(|(_, sex)| *sex).or_else(|| parse::sex(text));
                // The file's notes ask once for the meaning of numbers.
                sample.sex.is_some()
                    || parse::is_number(text)
                    || matches!(&*name_key(text), "o" | "other" | "x")
            }
            Field::AgeAndSex => {
                let (age, sex) = split_age_and_sex(text);
                self.read(Field::AgeYears, age, span, how, sample);
                self.read(Field::Sex, sex, None, how, sample);
                true
            }
            Field::AgeYears => Self::read_age(&text.into(), span, sample),
            _ => self.read_history(field, text, span, how.dates, sample),
        };
        if !understood && !WORDS.unknown.has(text) {
            let text = quoted(text);
            sample.warnings.push(match field {
                Field::Sex => message!(person.unread_sex, text),
                Field::AgeYears => message!(person.unread_age, text),
                // A birth date is not copied out, even in a warning.
                Field::BirthDate => message!(person.unread_birth_date),
                Field::Pregnant => message!(person.unread_pregnant, text),
                Field::GestationWeeks => message!(person.unread_gestation, text),
                _ => message!(person.unread_collected_at, text),
            });
        }
    }

    /// Says whether it was understood. A column of months refines "0 years".
    #[inline]
    pub fn read_age(cell: &Cell<'_>, span: Option<Span>, sample: &mut Sample) -> bool {
        if sample.age_years.is_some_and(|years| years > 0.0) {
            return true;
        }
        let years = parse::age_in(cell, span.unwrap_or(Span::Years));
        sample.age_years = years.or(sample.age_years);
        years.is_some()
    }

    fn read_history(
        &mut self,
        field: Field,
        text: &str,
        span: Option<Span>,
        dates: DateStyle,
        sample: &mut Sample,
    ) -> bool {
        let answer = || parse::yes_no(text).or(WORDS.never.has(text).then_some(false));
        match field {
            Field::PatientId => {
                sample.patient_id = Some(text.to_owned()).filter(|id| parse::is_identifier(id))
            }
            Field::Origin => sample.origin = Some(text.to_owned()),
            Field::ControlRun => sample.control |= parse::yes_no(text) == Some(true),
            Field::Specimen => sample.control |= WORDS.control.has_a_word_of(text),
            Field::BirthDate => {
                self.birth = readings(dates.moment(text));
                return self.birth.is_some();
            }
            Field::CollectedAt => {
                let moment = dates.moment(text);
                sample.collected_at = moment.ok();
                sample.collected_text = moment.is_err().then(|| text.to_owned());
                self.collected = readings(moment);
                return self.collected.is_some();
            }
            Field::CollectedTime => match (&mut sample.collected_at, parse::time_of_day(text)) {
                (Some(moment @ Moment { time: None, .. }), Some((time, offset))) => {
                    (moment.time, moment.offset_minutes) = (Some(time), offset);
                }
                (None, _) if text.len() > 8 && dates.moment(text) != Err(DateError::Unreadable) => {
                    return self.read_history(Field::CollectedAt, text, None, dates, sample);
                }
                _ => {}
            },
            Field::Pregnant => {
                let (says_yes, detail) = split_yes(text);
                let weeks = parse::gestation_weeks(detail, Span::Weeks).filter(|weeks| *weeks >= 4.0);
                sample.gestation_weeks = sample.gestation_weeks.or(weeks);
                sample.pregnant =
                    answer().or((says_yes || weeks.is_some() || WORDS.pregnant.has(text)).then_some(true));
                return sample.pregnant.is_some();
            }
            Field::GestationWeeks => {
                let weeks = parse::gestation_weeks(text, span.unwrap_or(Span::Weeks));
                sample.gestation_weeks = weeks.filter(|weeks| *weeks > 0.0).or(sample.gestation_weeks);
                return weeks.is_some() || answer() == Some(false);
            }
            Field::TransfusedOn | Field::Transplant if answer() == Some(false) => {}
            Field::TransfusedOn if WORDS.unknown.has(text) => {
                sample.warnings.push(message!(person.unknown_transfusion))
            }
            Field::Transplant if WORDS.unknown.has(text) => {
                sample.warnings.push(message!(person.unknown_transplant))
            }
            Field::TransfusedOn => {
                let (says_yes, detail) = split_yes(text);
                let date = readings(dates.moment(detail));
                self.transfusion_reported = true;
                self.transfused =
                    [self.transfused, date].into_iter().flatten().max_by_key(|date| date.0[0].max(date.0[1]));
                if date.is_none() && !(says_yes && detail.is_empty()) {
                    sample.warnings.push(message!(person.undated_transfusion, text = quoted(text)));
                }
            }
            Field::Transplant => {
                sample.transplant = true;
                if answer().is_none() {
                    sample.warnings.push(message!(person.assumed_transplant, text = quoted(text)));
                }
            }
            _ => {}
        }
        true
    }

    /// `reported` stands in for a missing collection date, and today for both.
    #[inline(always)]
    pub fn finish(&mut self, reported: Option<Date>, sample: &mut Sample) {
        if sample.gestation_weeks.is_some() {
            sample.pregnant = sample.pregnant.or(Some(true));
        }
        if self.transfusion_reported {
            self.date_transfusion(sample);
        }
        // A stated "0" or "1" is too coarse for an infant, whose birth date says more.
        let is_coarse = |years: f64| years < 2.0 && self.collected.is_some();
        if let Some(birth) = self.birth.filter(|_| sample.age_years.is_none_or(is_coarse)) {
            let on = self.collected.unwrap_or_else(|| Readings([reported.unwrap_or_else(today); 2]));
            self.derive_age(birth, on, sample);
        }
    }

    fn date_transfusion(&self, sample: &mut Sample) {
        sample.transfusion = Transfusion::Undated;
        let Some(transfused) = self.transfused else { return };
        match transfused.certain().filter(|_| sample.collected_text.is_none()) {
            Some(date) => sample.transfusion = Transfusion::On(date),
            None => sample.warnings.push(message!(person.unclear_transfusion)),
        }
    }

    fn derive_age(&mut self, birth: Readings, on: Readings, sample: &mut Sample) {
        let ages = [0, 1].map(|order| years_between(birth.0[order], on.0[order]));
        sample.age_years = match ages {
            [Some(a), Some(b)] if a == b => Some(a),
            [Some(a), Some(b)] if a.min(b) >= 18.0 || (a.min(b) >= 2.0 && a.floor() == b.floor()) => {
                Some(a.min(b).floor())
            }
            [Some(a), Some(b)] if sample.age_years.is_none() => {
                self.age_is_ambiguous = true;
                sample.warnings.push(message!(person.unclear_age, first = a, second = b));
                Some(a.min(b))
            }
            [Some(_), Some(_)] => sample.age_years,
            [None, None] => {
                sample.warnings.push(message!(person.impossible_age));
                sample.age_years
            }
            [a, b] => a.or(b),
        };
    }
}

/// Analyzers name control runs `QC-…` or `CTRL…`. "Control 12" may be a healthy volunteer, and is left alone.
#[inline]
pub(crate) fn is_control_id(id: &str) -> bool {
    if !matches!(id.as_bytes().first().map(u8::to_ascii_lowercase), Some(b'q' | b'i' | b'c' | b'b')) {
        return false;
    }
    let letters = &id[..id.bytes().take_while(u8::is_ascii_alphabetic).count()];
    ["qc", "iqc", "ctrl", "backgroundcheck"].iter().any(|word| letters.eq_ignore_ascii_case(word))
}

fn readings(moment: Result<Moment, DateError>) -> Option<Readings> {
    match moment {
        Ok(moment) => Some(Readings([moment.date; 2])),
        Err(DateError::Ambiguous { day_first, month_first }) => {
            Some(Readings([day_first.date, month_first.date]))
        }
        Err(DateError::Unreadable) => None,
    }
}

/// As in `25 Y / F`, `F/6M` or `25F`.
fn split_age_and_sex(text: &str) -> (&str, &str) {
    let parts = [text.rsplit_once(['/', ',']), text.split_once(['/', ',']).map(|(sex, age)| (age, sex))];
    let run_together = text.rfind(|c: char| !c.is_alphabetic()).and_then(|at| text.split_at_checked(at + 1));
    let mut splits =
        parts.into_iter().chain([run_together]).flatten().map(|(age, sex)| (age.trim(), sex.trim()));
    splits.find(|(_, sex)| parse::sex(sex).is_some()).unwrap_or((text, ""))
}

/// Takes "yes" off the front, as in "yes (12 weeks)".
fn split_yes(text: &str) -> (bool, &str) {
    let (word, detail) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    match (WORDS.yes.has(word), parse::yes_no(text)) {
        (_, Some(true)) => (true, ""),
        (true, _) => {
            (true, detail.trim_matches([' ', ',', ':', ';', '-', '(', ')']).trim_start_matches("on "))
        }
        _ => (false, text),
    }
}

/// Whole on each birthday.
fn years_between(birth: Date, on: Date) -> Option<f64> {
    // The share of the year gone by, in a year that always has 29 February.
    let share = |date: Date| {
        f64::from(date.day_of_year() + i16::from(date.month() > 2 && !date.in_leap_year())) / 366.0
    };
    let years = f64::from(on.year() - birth.year()) + (share(on) - share(birth));
    (0.0..=120.0).contains(&years).then(|| rounded(years, 3))
}
