//! The windows of HPLC and capillary instruments that hold no one hemoglobin. The facts are in `peaks.toml`.

use std::sync::LazyLock;

use hemalens_table::parse::{Value, name_key};
use hemalens_wording::{Message, message};
use serde::Deserialize;

use crate::unit::Checked;
use crate::{Analyte, Bound, Sample, quoted};

/// HbA2 and its variant together are borderline from here.
const RAISED_SUM: f64 = 3.5;

static PEAKS: LazyLock<Peaks> =
    LazyLock::new(|| toml::from_str(include_str!("peaks.toml")).expect("peaks.toml is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Peaks {
    fillers: Vec<String>,
    window: Vec<Window>,
    instrument: Vec<Instrument>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub(crate) struct Window {
    names: Vec<String>,
    /// Whether the name means nothing else, even where there is no other fraction.
    #[serde(default)]
    pub is_unmistakable: bool,
    #[serde(flatten)]
    holds: Holds,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Holds {
    /// Each amount with what a peak above it is, in rising order.
    Above(Vec<(f64, Analyte)>),
    /// A variant of HbA2, which hides part of it.
    PartOfHba2(bool),
    /// The area under the whole trace: where its scale begins, and the least and most that is sound.
    TotalArea([f64; 3]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Instrument {
    /// The name of each window, and its first and last minute.
    windows: Vec<(String, f64, f64)>,
}

impl Window {
    pub fn named(name: &str) -> Option<&'static Self> {
        let words = name.split(|c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '′'));
        let words =
            words.filter(|word| !PEAKS.fillers.iter().any(|filler| filler.eq_ignore_ascii_case(word)));
        let key: String = words.map(|word| name_key(&word.replace(['\'', '′'], "prime"))).collect();
        PEAKS.window.iter().find(|window| window.names.contains(&key))
    }

    /// The results that its peaks may give.
    pub fn analytes(&self) -> impl Iterator<Item = Analyte> {
        let bands = if let Holds::Above(bands) = &self.holds { &bands[..] } else { &[] };
        bands.iter().map(|(_, analyte)| *analyte)
    }

    /// The result that a peak of this size is, if it is an abnormal one.
    pub fn result(&self, value: &Value) -> Option<(Analyte, Checked)> {
        let (Holds::Above(bands), Value::Number(reading, _)) = (&self.holds, value) else { return None };
        let is_possible = reading.value <= 100.0 && !matches!(reading.bound, Bound::Below | Bound::AtMost);
        let (_, analyte) = bands.iter().rfind(|(least, _)| is_possible && reading.value > *least)?;
        Some((*analyte, Checked::new(Ok(*reading), None)))
    }

    /// The doubt that an amount in it raises, once the sample has its results.
    pub fn doubt(&self, name: &str, amount: f64, sample: &Sample) -> Option<Message> {
        let (name, text) = (|| quoted(name), || amount.to_string());
        match self.holds {
            Holds::TotalArea([scale, least, most]) => {
                let is_judged = amount == 0.0 || amount >= scale;
                (is_judged && !(least..=most).contains(&amount))
                    .then(|| message!(doubt.total_area, text = text()))
            }
            Holds::PartOfHba2(_) => {
                let may_be_raised =
                    sample.measured(Analyte::Hba2).is_none_or(|hba2| hba2 + amount >= RAISED_SUM);
                (amount > 0.0 && may_be_raised)
                    .then(|| message!(doubt.split_hba2, name = name(), text = text()))
            }
            Holds::Above(_) => (amount > 100.0).then(|| message!(doubt.unread, name = name(), text = text())),
        }
    }
}

/// The name of the window in which a peak leaves the column. The minute of HbA, or of HbA2, tells the instrument.
pub(crate) fn window_at(minute: f64, landmark: (&str, f64)) -> Option<&'static str> {
    let holds = |minute: f64| move |(_, first, last): &&(String, f64, f64)| (*first..*last).contains(&minute);
    let has_landmark = |instrument: &&Instrument| {
        instrument.windows.iter().find(holds(landmark.1)).is_some_and(|(name, ..)| name == landmark.0)
    };
    let mut instruments = PEAKS.instrument.iter().filter(has_landmark);
    let instrument = instruments.next().filter(|_| instruments.next().is_none())?;
    instrument.windows.iter().find(holds(minute)).map(|(name, ..)| name.as_str())
}
