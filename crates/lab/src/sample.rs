//! One specimen's results, and what is known of the person.

use hemalens_table::parse::{Moment, Sex};
use hemalens_table::{Bound, Flag, Reading, Unusable, rounded};
use hemalens_wording::Message;
use jiff::civil::Date;

use crate::{Analyte, AnalyteSet, ExtraCell};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    pub id: String,
    pub patient_id: Option<String>,
    pub sex: Option<Sex>,
    pub age_years: Option<f64>,
    pub collected_at: Option<Moment>,
    /// The collection date as written, when it is unreadable or its day and month cannot be told apart.
    pub collected_text: Option<String>,
    pub origin: Option<String>,
    /// Also true when only weeks of gestation are given.
    pub pregnant: Option<bool>,
    pub gestation_weeks: Option<f64>,
    pub transfusion: Transfusion,
    /// A marrow or stem-cell transplant. An answer that cannot be read counts as yes.
    pub transplant: bool,
    /// Quality-control material, not a person.
    pub control: bool,
    /// Some result is not yet final.
    pub preliminary: bool,
    pub warnings: Vec<Message>,
    /// The text of the columns in [`ReadOptions::keep`](crate::ReadOptions::keep), in that order.
    pub kept: Vec<String>,
    /// The cells of the columns in [`Needs::extras`](crate::Needs::extras), in that order. A message has none.
    pub extras: Vec<ExtraCell>,
    pub results: Results,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transfusion {
    /// None, or none reported.
    #[default]
    No,
    On(Date),
    /// Reported without a date that can be read: it may be recent.
    Undated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Absent,
    Read(Bound, Option<Flag>),
    Unusable(Unusable),
}

/// A sample's results. Use them through the methods of [`Sample`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    values: [f64; Analyte::COUNT],
    states: [State; Analyte::COUNT],
    reported: AnalyteSet,
}

impl Sample {
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// Adds a value in the product's unit, unchecked.
    pub fn with(mut self, analyte: Analyte, reading: impl Into<Reading>) -> Self {
        self.set(analyte, reading);
        self
    }

    #[inline]
    pub fn set(&mut self, analyte: Analyte, reading: impl Into<Reading>) {
        let Reading { value, bound, flag } = reading.into();
        self.results.values[analyte as usize] = value;
        self.results.states[analyte as usize] = State::Read(bound, flag);
        self.results.reported.insert(analyte);
    }

    pub fn set_unusable(&mut self, analyte: Analyte, why: Unusable) {
        self.results.values[analyte as usize] = 0.0;
        self.results.states[analyte as usize] = State::Unusable(why);
        self.results.reported.insert(analyte);
    }

    /// The exact value that the laboratory reported.
    #[inline]
    pub fn measured(&self, analyte: Analyte) -> Option<f64> {
        self.reading(analyte).filter(|reading| reading.bound == Bound::Exact).map(|reading| reading.value)
    }

    /// The reported value or bound, with its flag.
    #[inline]
    pub fn reading(&self, analyte: Analyte) -> Option<Reading> {
        let State::Read(bound, flag) = self.results.states[analyte as usize] else { return None };
        Some(Reading { value: self.results.values[analyte as usize], bound, flag })
    }

    /// Set when something other than a usable number was reported. That is not the same as not measured.
    #[inline]
    pub fn unusable(&self, analyte: Analyte) -> Option<Unusable> {
        let State::Unusable(why) = self.results.states[analyte as usize] else { return None };
        Some(why)
    }

    /// The analytes with a reading or something unusable.
    #[inline]
    pub fn reported(&self) -> AnalyteSet {
        self.results.reported
    }

    /// The measured value, or else the one that other measured indices imply.
    #[inline]
    pub fn value(&self, analyte: Analyte) -> Option<f64> {
        self.measured(analyte).or_else(|| self.derived(analyte))
    }

    /// What the other indices imply, by MCV = 10 Hct / RBC, MCH = 10 Hb / RBC and MCHC = 100 Hb / Hct.
    pub fn derived(&self, analyte: Analyte) -> Option<f64> {
        let value = implied(analyte, |other| self.measured(other))?;
        analyte.possible().contains(&value).then(|| rounded(value, 4))
    }
}

/// Starts every simulated id, so that a model fitted to such rows is known for what it is.
pub const SIMULATED_PREFIX: &str = "SIM-";

pub fn is_simulated(id: &str) -> bool {
    id.get(..SIMULATED_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(SIMULATED_PREFIX))
}

pub(crate) fn implied(analyte: Analyte, known: impl Fn(Analyte) -> Option<f64>) -> Option<f64> {
    use Analyte::{Hb, Hct, Mch, Mchc, Mcv, Rbc};
    if analyte > Mchc {
        return None;
    }
    let get = |other| known(other).filter(|_| other != analyte).unwrap_or(f64::NAN);
    let [rbc, hb, hct, mcv, mch, mchc] = [Rbc, Hb, Hct, Mcv, Mch, Mchc].map(get);
    // NaN carries "unknown" through the arithmetic; the most direct route comes first.
    let routes = match analyte {
        Rbc => [10.0 * hct / mcv, 10.0 * hb / mch, 1000.0 * hb / (mchc * mcv)],
        Hb => [mch * rbc / 10.0, mchc * hct / 100.0, mchc * mcv * rbc / 1000.0],
        Hct => [mcv * rbc / 10.0, 100.0 * hb / mchc, hb * mcv / mch],
        Mcv => [10.0 * hct / rbc, 100.0 * mch / mchc, 1000.0 * hb / (mchc * rbc)],
        Mch => [10.0 * hb / rbc, mchc * mcv / 100.0, hb * mcv / hct],
        _ => [100.0 * hb / hct, 100.0 * mch / mcv, 1000.0 * hb / (mcv * rbc)],
    };
    routes.into_iter().find(|value| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::Analyte::{Hb, Hct, Mch, Mchc, Mcv, Rbc};
    use super::*;

    #[test]
    fn every_route_to_a_missing_index_agrees() {
        let count = [(Rbc, 5.0), (Hb, 12.0), (Hct, 37.5), (Mcv, 75.0), (Mch, 24.0), (Mchc, 32.0)];
        let mut derived = 0;
        for known in 0..64 {
            let mut sample = Sample::default();
            (0..6).filter(|bit| known >> bit & 1 == 1).for_each(|bit| sample.set(count[bit].0, count[bit].1));
            for (analyte, value) in count {
                derived +=
                    usize::from(sample.derived(analyte).inspect(|got| assert_eq!(*got, value)).is_some());
            }
        }
        assert!(derived > 100);
    }

    #[test]
    fn a_bound_is_not_a_measurement() {
        let sample = Sample::default().with(Hct, Reading { value: 18.0, bound: Bound::Below, flag: None });
        assert_eq!(sample.value(Hct), None);
        assert_eq!(sample.reading(Hct).unwrap().to_string(), "<18");
    }
}
