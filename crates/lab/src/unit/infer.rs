//! Which unit a series of numbers is in.
//!
//! Most units differ by a factor of ten or more, and the possible range tells them apart. Molar and mass
//! hemoglobin differ only by 1.6, so the other indices must decide, or the user.

use std::cell::OnceCell;

use hemalens_table::Parameter;

use super::convert::Unit;
use crate::Analyte::{self, Hb, Hba, Hba2, Hbf, Hct, Mch, Mchc, Mcv, Rbc};
use crate::sample::implied;
use crate::{Error, Panel};

/// This many values make a pattern; fewer may be typing errors.
const PATTERN: usize = 3;

/// One analyte's numbers as written, row by row, with NaN for none.
pub(crate) struct Series<'a> {
    pub analyte: Analyte,
    pub stated: Stated,
    pub values: &'a [f64],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stated {
    Nothing,
    /// No unit, but the product's own column name, which has one by convention.
    OwnName,
    Label(String),
    ByUser(Unit),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    Stated(Unit),
    Inferred(Unit),
    /// The label cannot be right, and the values show what is.
    Corrected {
        unit: Unit,
        label: String,
    },
    /// Hemoglobin that may be in g/dL or mmol/L.
    Undecided,
    Unknown(String),
}

impl Verdict {
    pub fn unit(&self) -> Option<Unit> {
        match self {
            Self::Stated(unit) | Self::Inferred(unit) | Self::Corrected { unit, .. } => Some(*unit),
            Self::Undecided | Self::Unknown(_) => None,
        }
    }
}

pub(crate) fn undecided() -> Error {
    let state = |unit| Parameter::Unit.to(format!("state {unit}")).of("hb").value(unit);
    Error::invalid("hemoglobin may be in g/dL or mmol/L, and no other result tells which")
        .or_else(state("g/dL"))
        .or_else(state("mmol/L"))
}

/// A verdict on each series. They are aligned by row, and support each other.
pub(crate) fn settle(series: &[Series<'_>]) -> Vec<Verdict> {
    let mut columns: Vec<_> = series.iter().map(Candidate::new).collect();
    for analyte in [Mchc, Hb] {
        if let Some(at) = columns.iter().position(|column| column.analyte == analyte && !column.label_fits) {
            let (column, all) = (&columns[at], Evidence(&columns));
            columns[at].likely =
                if analyte == Hb { all.hemoglobin_unit(column) } else { all.mchc_unit(column) };
        }
    }
    columns.iter().map(|column| Evidence(&columns).verdict(column)).collect()
}

/// A series, with the units that it may be in.
struct Candidate<'a> {
    analyte: Analyte,
    stated: &'a Stated,
    values: &'a [f64],
    /// The values above zero.
    positive: Vec<f64>,
    median: OnceCell<f64>,
    labeled: Option<Unit>,
    label_fits: bool,
    likely: Option<Unit>,
}

impl<'a> Candidate<'a> {
    fn new(Series { analyte, stated, values }: &'a Series<'a>) -> Self {
        let analyte = *analyte;
        let labeled = match stated {
            Stated::ByUser(unit) => Some(*unit),
            Stated::Label(label) => Unit::parse(analyte, label),
            Stated::Nothing | Stated::OwnName => None,
        };
        let positive = above_zero(values.iter().copied());
        let mut column = Self {
            analyte,
            stated,
            values,
            positive,
            median: OnceCell::new(),
            labeled,
            label_fits: false,
            likely: None,
        };
        column.label_fits =
            matches!(stated, Stated::ByUser(_)) || labeled.is_some_and(|unit| column.fits(unit));
        column.likely = if column.label_fits { labeled } else { Some(column.by_range()) };
        column
    }

    fn quantile(&self, share: f64) -> f64 {
        if share == 0.5 {
            *self.median.get_or_init(|| quantile(self.positive.clone(), 0.5))
        } else {
            quantile(self.positive.clone(), share)
        }
    }

    /// Whether at least half of the values are possible in a unit.
    fn fits(&self, unit: Unit) -> bool {
        let range = self.analyte.possible();
        2 * self.positive.iter().filter(|value| range.contains(&(*value * unit.factor))).count()
            >= self.positive.len()
    }

    /// The usual unit that fits and brings the median nearest to a typical value.
    fn by_range(&self) -> Unit {
        let product = Unit::of_product(self.analyte);
        if self.positive.is_empty() || self.analyte.panel() == Panel::Fraction {
            return product;
        }
        let distance =
            |unit: &Unit| (self.quantile(0.5) * unit.factor / self.analyte.facts().typical).ln().abs();
        let fitting = Unit::usual(self.analyte).filter(|unit| self.fits(*unit));
        fitting.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(product)
    }

    fn is_molar(&self) -> bool {
        self.likely.is_some_and(|unit| unit.name.ends_with("mol") || unit.name == "mmol/L")
    }
}

#[derive(Clone, Copy)]
struct Evidence<'a>(&'a [Candidate<'a>]);

impl<'a> Evidence<'a> {
    fn find(self, analyte: Analyte) -> Option<&'a Candidate<'a>> {
        self.0.iter().find(|column| column.analyte == analyte && !column.positive.is_empty())
    }

    /// The median factor from a column's numbers to what the analytes in `from` imply; NaN if they imply nothing.
    fn factor(self, column: &Candidate<'_>, from: &[Analyte]) -> f64 {
        let sources = [Rbc, Hb, Hct, Mcv, Mch, Mchc].map(|analyte| {
            let source = self.find(analyte).filter(|_| from.contains(&analyte))?;
            Some((source.values, source.likely?.factor, analyte.possible()))
        });
        let ratios = column.values.iter().enumerate().filter_map(|(row, value)| {
            let known = |other: Analyte| {
                let (values, factor, possible) = sources.get(other as usize)?.as_ref()?;
                Some(values[row] * factor).filter(|value| possible.contains(value))
            };
            // MCHC varies so little that it can stand in for itself.
            let roughly = |other| known(other).or((other == Mchc && column.analyte != Mchc).then_some(33.0));
            Some(implied(column.analyte, known).or_else(|| implied(column.analyte, roughly))? / value)
        });
        quantile(above_zero(ratios), 0.5)
    }

    fn agrees(self, column: &Candidate<'_>, unit: Unit) -> bool {
        (0.7..1.4).contains(&(self.factor(column, &[Rbc, Hb, Hct, Mcv, Mch, Mchc]) / unit.factor))
    }

    fn mchc_unit(self, mchc: &Candidate<'_>) -> Option<Unit> {
        let mass_is_plausible = || mchc.quantile(0.5) > 23.5 || self.factor(mchc, &[Mch, Mcv]) < 1.3;
        if mchc.is_molar() && mass_is_plausible() { Some(Unit::of_product(Mchc)) } else { mchc.likely }
    }

    fn hemoglobin_unit(self, hb: &Candidate<'_>) -> Option<Unit> {
        let [mass, per_liter, molar] = ["g/dL", "g/L", "mmol/L"].map(|name| Unit::parse(Hb, name));
        let factor = self.factor(hb, &[Rbc, Hct, Mcv, Mch, Mchc]);
        if hb.quantile(0.5) > *Hb.possible().end() || (0.07..0.14).contains(&factor) {
            return per_liter.filter(|unit| hb.fits(*unit)).or(mass);
        }
        let companions = || [Mch, Mchc].into_iter().filter_map(|analyte| self.find(analyte));
        if hb.positive.is_empty() || factor < 1.3 || hb.quantile(0.9) > 12.0 {
            mass
        } else if companions().any(Candidate::is_molar) {
            molar
        } else if *hb.stated == Stated::OwnName {
            mass
        } else if companions().next().is_some() {
            let consistent = hb.positive.len() >= PATTERN && (1.56..1.66).contains(&factor);
            if consistent { molar } else { mass }
        } else {
            molar.filter(|_| hb.positive.len() >= PATTERN && (1.5..1.8).contains(&factor))
        }
    }

    /// Hemoglobin fractions of one, as a spreadsheet stores percentages. HbA2 or HbA gives them away.
    fn is_fraction_of_one(self, column: &Candidate<'_>) -> bool {
        if column.analyte.panel() != Panel::Fraction {
            return false;
        }
        let at_most_one = |column: &&Candidate<'_>| {
            column.analyte.panel() == Panel::Fraction && column.quantile(0.99) <= 1.0
        };
        let whole = self.find(Hba).filter(at_most_one).is_some_and(|hba| hba.quantile(0.5) > 0.3)
            && self
                .0
                .iter()
                .filter(|other| other.analyte.panel() == Panel::Fraction)
                .all(|other| other.positive.is_empty() || at_most_one(&other));
        let by_hba2 = self.find(Hba2).filter(at_most_one).is_some_and(|hba2| hba2.quantile(0.5) < 0.1);
        // 0.3 is an ordinary percentage of HbF.
        at_most_one(&column) && (whole || (by_hba2 && (column.analyte != Hbf || column.quantile(0.5) < 0.1)))
    }

    fn verdict(self, column: &Candidate<'_>) -> Verdict {
        let analyte = column.analyte;
        let scaled = self.is_fraction_of_one(column).then(|| Unit::parse(analyte, "fraction")).flatten();
        let label = match column.stated {
            Stated::ByUser(unit) => return Verdict::Stated(*unit),
            Stated::Nothing | Stated::OwnName => {
                return scaled.or(column.likely).map_or(Verdict::Undecided, Verdict::Inferred);
            }
            Stated::Label(label) => label,
        };
        let count = column.positive.len();
        let shown = |unit: &Unit| match analyte {
            _ if analyte.panel() != Panel::Count || !column.fits(*unit) => false,
            _ if count >= PATTERN => true,
            Rbc | Hb | Hct => self.agrees(column, *unit),
            // One impossible index is a typing error, and the others give it anyway.
            _ => column.labeled.is_none() || (count > 1 && self.agrees(column, *unit)),
        };
        let evident = match column.labeled {
            Some(unit) if scaled.is_some() => scaled.filter(|scaled| *scaled != unit),
            // 13.4 g/L is within the possible range, but not beside a hematocrit of 40%.
            Some(unit) if analyte == Hb && column.quantile(0.5) * unit.factor < 2.6 && unit.factor < 1.0 => {
                Some(Unit::of_product(Hb)).filter(shown)
            }
            Some(_) if column.label_fits => None,
            _ => column.likely.filter(shown),
        };
        match (evident, column.labeled) {
            (Some(unit), _) => Verdict::Corrected { unit, label: label.clone() },
            (None, Some(unit)) => Verdict::Stated(unit),
            (None, None) => Verdict::Unknown(label.clone()),
        }
    }
}

fn above_zero(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut positive = Vec::with_capacity(values.size_hint().1.unwrap_or(0));
    positive.extend(values.filter(|value| *value > 0.0));
    positive
}

/// NaN for no values.
fn quantile(mut positive: Vec<f64>, share: f64) -> f64 {
    let place = (positive.len() as f64 * share) as usize;
    // Positive numbers are in the order of their bits.
    if place < positive.len() {
        *positive.select_nth_unstable_by_key(place, |value| value.to_bits()).1
    } else {
        f64::NAN
    }
}
