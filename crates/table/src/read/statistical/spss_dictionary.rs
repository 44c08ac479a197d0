//! The records that describe the variables of an SPSS file, as GNU PSPP's "System File Format" documents them.

use std::rc::Rc;

use encoding_rs::Encoding;
use jiff::civil::date;
use rustc_hash::FxHashMap;

use super::dataset::{Code, Labels, Variable, Written, damaged, unpadded};
use super::dates;
use super::fields::Fields;
use crate::Result;
use crate::read::size::Room;

/// A row is made of slots of this many bytes.
pub(super) const SLOT: usize = 8;

#[derive(Default)]
pub(super) struct Dictionary {
    pub variables: Vec<Variable>,
    /// Beside `variables`: the width of each piece of a text, and none for a number.
    pub widths: Vec<Vec<usize>>,
    pub encoding: Option<&'static Encoding>,
    /// The variable that starts at each slot.
    slots: Vec<Option<usize>>,
}

impl Dictionary {
    pub fn read(file: &mut Fields<'_>, room: &mut Room) -> Result<Self> {
        let (mut dictionary, mut extensions) = (Self::default(), FxHashMap::default());
        loop {
            match file.int()? {
                2 => dictionary.add_variable(file)?,
                3 => dictionary.add_labels(file, room)?,
                6 => {
                    let lines = file.count()?;
                    file.part(lines, 80)?;
                }
                7 => {
                    let (kind, size, count) = (file.int()?, file.count()?, file.count()?);
                    extensions.insert(kind, file.part(count, size)?);
                }
                999 => break,
                other => return Err(damaged(format!("it has a record of the unknown type {other}"))),
            }
        }
        file.int()?;
        dictionary.check_slots()?;
        let extension = |kind| extensions.get(&kind).copied().unwrap_or(Fields { rest: &[], ..*file });
        dictionary.join_long_texts(extension(14).rest)?;
        dictionary.lengthen_names(extension(13).rest);
        dictionary.describe_long_texts(extension(21), extension(22))?;
        dictionary.encoding =
            Encoding::for_label(unpadded(extension(20).rest)).or_else(|| code_page(extension(3)));
        Ok(dictionary)
    }

    pub fn row_length(&self) -> usize {
        self.slots.len() * SLOT
    }

    fn add_variable(&mut self, file: &mut Fields<'_>) -> Result<()> {
        let (width, has_label, missing, format) = (file.int()?, file.int()? != 0, file.int()?, file.int()?);
        file.int()?;
        let mut variable = Variable { name: unpadded(file.take(8)?).to_vec(), ..Variable::default() };
        if has_label {
            variable.label = file.counted()?.to_vec();
            file.take(variable.label.len().next_multiple_of(4) - variable.label.len())?;
        }
        if !(-1..=255).contains(&width) || !matches!(missing, -3 | -2 | 0..=3) {
            return Err(damaged("a variable is described wrongly"));
        }
        let mut codes = file.part(missing.unsigned_abs() as usize, SLOT)?;
        if width != 0 {
            variable.missing_texts = codes.rest.chunks(SLOT).map(<[u8]>::to_vec).collect();
        } else {
            variable.written = written(format >> 16 & 0xff);
            if missing < 0 {
                // Some programs write the open end of a range as NaN.
                variable.missing_numbers.push(codes.number()?.max(f64::MIN)..=codes.number()?.min(f64::MAX));
            }
            variable
                .missing_numbers
                .extend(std::iter::from_fn(|| codes.number().ok()).map(|code| code..=code));
        }
        // A text takes a record of width -1 for each slot after its first.
        self.slots.push((width >= 0).then_some(self.variables.len()));
        if width >= 0 {
            self.variables.push(variable);
            self.widths.push(Vec::from_iter((width > 0).then_some(width as usize)));
        }
        Ok(())
    }

    fn check_slots(&self) -> Result<()> {
        let expected = self.widths.iter().enumerate().flat_map(|(at, width)| {
            (0..width.first().map_or(1, |width| width.div_ceil(SLOT)))
                .map(move |slot| (slot == 0).then_some(at))
        });
        if expected.eq(self.slots.iter().copied()) {
            Ok(())
        } else {
            Err(damaged("a text has the wrong width"))
        }
    }

    fn add_labels(&mut self, file: &mut Fields<'_>, room: &mut Room) -> Result<()> {
        let mut labels = Labels::new();
        for _ in 0..file.count()? {
            let (mut code, length) = (file.part(1, SLOT)?, file.unsigned(1)? as usize);
            let label = &file.take((length + 1).next_multiple_of(SLOT) - 1)?[..length];
            // Only the record after this one tells whether the codes are numbers or texts.
            labels.insert(Code::text(code.rest), label.to_vec());
            labels.insert(Code::number(code.number()?), label.to_vec());
        }
        let labels = Rc::new(labels);
        if file.int()? != 4 {
            return Err(damaged("some labels are of no variable"));
        }
        for _ in 0..file.count()? {
            let at = file.count()?.checked_sub(1).and_then(|slot| *self.slots.get(slot)?);
            let known =
                &mut self.variables[at.ok_or_else(|| damaged("some labels are of no variable"))?].labels;
            if known.is_empty() {
                *known = Rc::clone(&labels);
            } else {
                room.take(300 * (known.len() + labels.len()))?;
                Rc::make_mut(known).extend(Labels::clone(&labels));
            }
        }
        Ok(())
    }

    /// A text of more than 255 bytes is stored as a variable for every 252.
    fn join_long_texts(&mut self, record: &[u8]) -> Result<()> {
        let pieces_of =
            |width: &[u8]| Some(str::from_utf8(width).ok()?.trim().parse::<usize>().ok()?.div_ceil(252));
        let mut long = pairs(record);
        let mut all = std::mem::take(&mut self.variables).into_iter().zip(std::mem::take(&mut self.widths));
        while let Some((variable, mut widths)) = all.next() {
            if let Some(width) = long.remove(&variable.name.to_ascii_uppercase()) {
                let pieces = pieces_of(width).unwrap_or(0).max(1);
                widths.extend(all.by_ref().take(pieces - 1).flat_map(|(_, widths)| widths));
                if widths.len() != pieces {
                    return Err(damaged("a long text lacks some of its pieces"));
                }
            }
            self.variables.push(variable);
            self.widths.push(widths);
        }
        Ok(())
    }

    fn lengthen_names(&mut self, record: &[u8]) {
        let mut long = pairs(record);
        for variable in &mut self.variables {
            if let Some(name) = long.remove(&variable.name.to_ascii_uppercase()) {
                variable.name = name.to_vec();
            }
        }
    }

    /// Texts of more than one slot have records of their own for their labels and missing codes.
    fn describe_long_texts(&mut self, mut labels: Fields<'_>, mut missing: Fields<'_>) -> Result<()> {
        let names = self.variables.iter().map(|variable| variable.name.to_ascii_uppercase());
        let places: FxHashMap<_, _> = names.zip(0..).collect();
        let place = |name: &[u8]| -> Result<usize> {
            let place = places.get(&unpadded(name).to_ascii_uppercase()).copied();
            place.ok_or_else(|| damaged("some labels or missing codes are of no variable"))
        };
        while !labels.rest.is_empty() {
            let (at, _width, count) = (place(labels.counted()?)?, labels.int()?, labels.count()?);
            let each = (0..count).map(|_| Ok((Code::text(labels.counted()?), labels.counted()?.to_vec())));
            self.variables[at].labels = Rc::new(each.collect::<Result<_>>()?);
        }
        while !missing.rest.is_empty() {
            let (at, count) = (place(missing.counted()?)?, missing.unsigned(1)?);
            let length = missing.count()?;
            let each = (0..count).map(|_| {
                // Some programs repeat the length before each code.
                let mut ahead = missing;
                if ahead.count().is_ok_and(|again| again == length) {
                    missing = ahead;
                }
                missing.take(length).map(<[u8]>::to_vec)
            });
            self.variables[at].missing_texts = each.collect::<Result<_>>()?;
        }
        Ok(())
    }
}

/// Values by short names, from `NAME=value` between tabs.
fn pairs(record: &[u8]) -> FxHashMap<Vec<u8>, &[u8]> {
    let pairs = record.split(|byte| *byte == b'\t').filter_map(|pair| {
        let (name, value) = pair.split_at(memchr::memchr(b'=', pair)?);
        Some((unpadded(name).to_ascii_uppercase(), unpadded(&value[1..])))
    });
    pairs.collect()
}

/// Old versions of SPSS write 2 whatever the encoding, which is then left to be detected.
fn code_page(mut machine: Fields<'_>) -> Option<&'static Encoding> {
    machine.part(7, 4).ok()?;
    match machine.int().ok()? {
        65001 => Some(encoding_rs::UTF_8),
        page => Encoding::for_label(format!("windows-{page}").as_bytes()),
    }
}

fn written(format: i32) -> Option<Written> {
    match format {
        // DATE, DATETIME, ADATE, JDATE, MOYR, QYR, WKYR, EDATE, SDATE and YMDHMS.
        20 | 22..=24 | 28..=30 | 38 | 39 | 41 => Some(|seconds| dates::moment(date(1582, 10, 14), seconds)),
        // TIME, DTIME and MTIME.
        21 | 25 | 40 => Some(dates::clock),
        _ => None,
    }
}
