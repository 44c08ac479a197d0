//! An Arrow column as cells. It is converted when first asked for, so a column that nobody reads costs nothing,
//! and numbers are printed only for a reader that wants their text, as of an id.

use std::sync::OnceLock;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_buffer::ScalarBuffer;
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use jiff::Timestamp;
use jiff::civil::Time;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

use crate::parse::Moment;
use crate::write::Decimal;

/// Stands for a value of a type that has no text. That is not an empty cell.
pub(super) const UNREADABLE: &str = "#UNREADABLE";

#[derive(Clone, Debug)]
pub(super) struct Values {
    array: ArrayRef,
    pub is_numeric: bool,
    /// NaN where there is none.
    numbers: OnceLock<ScalarBuffer<f64>>,
    texts: OnceLock<StringViewArray>,
}

impl Values {
    pub fn new(array: ArrayRef) -> Self {
        Self {
            is_numeric: array.data_type().is_numeric(),
            array,
            numbers: OnceLock::new(),
            texts: OnceLock::new(),
        }
    }

    pub fn first(&self, count: usize) -> Self {
        Self::new(self.array.slice(0, count))
    }

    /// NaN unless the cell is stored as a number.
    #[inline(always)]
    pub fn number(&self, row: usize) -> f64 {
        self.numbers().get(row).copied().unwrap_or(f64::NAN)
    }

    /// NaN where a cell is not stored as a number; empty if none can be.
    #[inline(always)]
    pub fn numbers(&self) -> &[f64] {
        self.numbers.get_or_init(|| numbers(&self.array).unwrap_or_default())
    }

    /// Whether the column holds only numbers, and this row has none.
    #[inline(always)]
    pub fn is_blank(&self, row: usize) -> bool {
        self.is_numeric && self.number(row).is_nan()
    }

    #[inline(always)]
    pub fn text(&self, row: usize) -> &str {
        let texts = self.texts.get_or_init(|| texts(&self.array).unwrap_or_else(|_| unreadable(&self.array)));
        if texts.is_valid(row) { texts.value(row) } else { "" }
    }
}

pub(super) fn unreadable(array: &ArrayRef) -> StringViewArray {
    (0..array.len()).map(|row| array.is_valid(row).then_some(UNREADABLE)).collect()
}

/// None for a column that holds no numbers.
fn numbers(array: &ArrayRef) -> Option<ScalarBuffer<f64>> {
    match array.data_type() {
        DataType::Float64 if array.null_count() == 0 => {
            Some(array.as_primitive::<Float64Type>().values().clone())
        }
        DataType::Float64 => {
            Some(array.as_primitive::<Float64Type>().iter().map(|x| x.unwrap_or(f64::NAN)).collect())
        }
        DataType::Float32 => {
            Some(array.as_primitive::<Float32Type>().iter().map(|x| x.map_or(f64::NAN, widened)).collect())
        }
        DataType::Dictionary(_, values) if values.is_numeric() => numbers(&cast(array, values).ok()?),
        DataType::Union(..) => Some(mixed(array, |values, row| values.number(row))),
        other if other.is_numeric() => numbers(&cast(array, &DataType::Float64).ok()?),
        _ => None,
    }
}

/// The number that was meant: 26.9 in single precision is 26.899999618… in double.
pub(super) fn widened(single: f32) -> f64 {
    let exact = f64::from(single);
    let mut shortened = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9]
        .into_iter()
        .map(|scale| (exact * scale).round() / scale);
    shortened.find(|&short| short as f32 == single).unwrap_or(exact)
}

fn texts(array: &ArrayRef) -> Result<StringViewArray, ArrowError> {
    Ok(match array.data_type() {
        DataType::Dictionary(_, values) => texts(&cast(array, values)?)?,
        DataType::Union(..) => mixed(array, |values, row| Some(values.text(row).to_owned())),
        DataType::Boolean => {
            array.as_boolean().iter().map(|flag| Some(if flag? { "True" } else { "False" })).collect()
        }
        DataType::Timestamp(unit, zone) => {
            let zone = zone
                .as_deref()
                .map(|name| DateTimeParser::new().parse_time_zone(name).unwrap_or(TimeZone::UTC));
            let counts = cast(array, &DataType::Int64)?;
            let written = |count| {
                moment(count, *unit, zone.as_ref()).map_or(UNREADABLE.to_owned(), |at| at.to_string())
            };
            counts.as_primitive::<Int64Type>().iter().map(|count| count.map(written)).collect()
        }
        DataType::Duration(_) => {
            let seconds = cast(&cast(array, &DataType::Duration(TimeUnit::Second))?, &DataType::Int64)?;
            let written = |seconds: i64| match (seconds.div_euclid(86_400), seconds.rem_euclid(86_400)) {
                (days, 0) => format!("{days} days"),
                (days, rest) => {
                    format!("{days} days {:02}:{:02}:{:02}", rest / 3600, rest / 60 % 60, rest % 60)
                }
            };
            seconds.as_primitive::<Int64Type>().iter().map(|seconds| seconds.map(written)).collect()
        }
        kind if kind.is_floating() => {
            let numbers = numbers(array).unwrap_or_default();
            numbers.iter().map(|&number| (!number.is_nan()).then(|| Decimal(number).to_string())).collect()
        }
        kind if kind.is_string() || kind.is_integer() => {
            cast(array, &DataType::Utf8View)?.as_string_view().clone()
        }
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => {
            let bytes = cast(array, &DataType::BinaryView)?;
            bytes.as_binary_view().iter().map(|bytes| bytes.map(String::from_utf8_lossy)).collect()
        }
        _ => {
            let shown = ArrayFormatter::try_new(array, &FormatOptions::new())?;
            (0..array.len())
                .map(|row| shown.value(row).try_to_string().map(Some))
                .collect::<Result<_, _>>()?
        }
    })
}

/// Each row of a column that has numbers among its text, as one read from a spreadsheet may.
fn mixed<T, C: FromIterator<T>>(array: &ArrayRef, get: impl Fn(&Values, usize) -> T) -> C {
    let union = array.as_union();
    let kinds: Vec<_> =
        union.fields().iter().map(|(id, _)| (id, Values::new(union.child(id).clone()))).collect();
    let of_row = |row| {
        let (_, values) =
            kinds.iter().find(|(id, _)| *id == union.type_id(row)).expect("Arrow checks the ids");
        get(values, union.value_offset(row))
    };
    (0..union.len()).map(of_row).collect()
}

fn moment(count: i64, unit: TimeUnit, zone: Option<&TimeZone>) -> Option<Moment> {
    let in_a_second = match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    };
    let at = Timestamp::from_second(count.div_euclid(in_a_second)).ok()?;
    let local = zone.unwrap_or(&TimeZone::UTC).to_datetime(at);
    // pandas keeps dates as times, and midnight is not when the samples were taken.
    let time = Some(local.time()).filter(|time| *time != Time::midnight());
    let offset_minutes = zone.map(|zone| (zone.to_offset(at).seconds() / 60) as i16);
    Some(Moment { date: local.date(), time, offset_minutes })
}
