//! What an unread column usually holds. Contents are evidence: few people carry a variant, so a column that is high
//! for everybody is no variant, and one that is empty for most people may be.

use hemalens_table::Cell;
use hemalens_table::parse::{DateError, DateStyle, NumberStyle, today};
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::answer::Answer;
use crate::Profile;

/// Fewer rows show no habit.
const FEW: usize = 4;
const ENOUGH: usize = 8;
const MANY: usize = 20;

/// The default is to know nothing, as of a test in a message.
#[derive(Clone, Debug, Default)]
pub(crate) struct Habit {
    rows: usize,
    /// Those that are blank, zero or a plain no.
    quiet: usize,
    yes: usize,
    has_no: bool,
    /// Above zero, in rising order.
    numbers: Vec<f64>,
    /// The commonest other text, and how often it comes.
    commonest: (String, usize),
    has_old_dates: bool,
}

impl Habit {
    pub fn of<'a>(cells: impl Iterator<Item = Cell<'a>>, style: NumberStyle, profile: &Profile) -> Self {
        let (mut habit, mut texts) = (Self::default(), FxHashMap::<_, usize>::default());
        for cell in cells {
            habit.rows += 1;
            match style.reading(&cell) {
                Some(reading) if reading.value == 0.0 => habit.quiet += 1,
                Some(reading) => habit.numbers.push(reading.value),
                None => *texts.entry(cell.text().into_owned()).or_default() += 1,
            }
        }
        habit.numbers.sort_by(f64::total_cmp);
        let this_year = today().year();
        for (text, count) in texts {
            match Answer::of(&text, profile) {
                Answer::Nothing | Answer::Awaited => habit.quiet += count,
                Answer::No => (habit.quiet, habit.has_no) = (habit.quiet + count, true),
                Answer::Yes => habit.yes += count,
                Answer::Other => {
                    habit.has_old_dates |=
                        dates_in(&text).is_some_and(|[date, _]| date.year() < this_year - 10);
                    if (count, &text) > (habit.commonest.1, &habit.commonest.0) {
                        habit.commonest = (text, count);
                    }
                }
            }
        }
        habit
    }

    /// Whether at least half of the rows have nothing in it.
    pub fn is_sparse(&self) -> bool {
        self.quiet > 0 && 2 * self.quiet >= self.rows
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.rows < ENOUGH
    }

    /// Whether its cells answer a question.
    pub(super) fn holds_answers(&self) -> bool {
        self.has_no
    }

    pub(super) fn holds_birth_dates(&self) -> bool {
        self.has_old_dates
    }

    /// Whether most people say yes, as to consent.
    pub(super) fn is_yes_for_most(&self) -> bool {
        let ones = self.numbers.iter().filter(|number| **number == 1.0).count();
        self.rows >= MANY && 2 * (self.yes + ones) >= self.rows
    }

    pub(super) fn is_zero_or_one(&self) -> bool {
        self.numbers.first().is_none_or(|least| *least == 1.0)
            && self.numbers.last().is_none_or(|most| *most == 1.0)
    }

    /// Whether this text is like the rest: the usual one, or one of many, as names and wards are.
    pub(super) fn is_usual(&self, text: &str) -> bool {
        let (commonest, count) = &self.commonest;
        let has_usual = 2 * count >= self.rows;
        self.rows >= ENOUGH && !self.is_sparse() && (!has_usual || text == commonest)
    }

    /// Whether all have a whole number, as with ages, codes and serial numbers.
    pub(super) fn counts_things(&self) -> bool {
        self.rows >= FEW && !self.is_sparse() && self.is_whole()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.numbers.iter().all(|number| number.fract() == 0.0)
    }

    /// Whether its many numbers are all single digits.
    pub(super) fn holds_codes(&self) -> bool {
        self.numbers.len() >= ENOUGH
            && self.numbers.iter().all(|number| number.fract() == 0.0 && *number < 10.0)
    }

    /// The number that this share of the rows lie under, with blanks as zero. None in a few rows.
    pub(super) fn quantile(&self, share: f64) -> Option<f64> {
        let place = (share * (self.quiet + self.numbers.len()) as f64) as usize;
        let number =
            place.checked_sub(self.quiet).and_then(|at| self.numbers.get(at).or(self.numbers.last()));
        (self.rows >= ENOUGH).then(|| number.copied().unwrap_or(0.0))
    }

    /// The middle of the numbers that there are.
    pub(super) fn median(&self) -> Option<f64> {
        self.numbers.get(self.numbers.len() / 2).copied().filter(|_| self.numbers.len() >= FEW)
    }

    /// One slip of the hand does not count.
    pub fn exceeds_percentages(&self) -> bool {
        let outside = self.numbers.iter().filter(|number| !(0.0..=100.0).contains(*number)).count();
        outside > 1 && 10 * outside > self.numbers.len()
    }
}

/// A date, read day first and month first.
pub(super) fn dates_in(text: &str) -> Option<[Date; 2]> {
    if text.len() < 6 || text.bytes().filter(u8::is_ascii_digit).count() < 4 {
        return None;
    }
    match DateStyle::default().moment(text) {
        Ok(moment) => Some([moment.date; 2]),
        Err(DateError::Ambiguous { day_first, month_first }) => Some([day_first.date, month_first.date]),
        Err(_) => None,
    }
}
