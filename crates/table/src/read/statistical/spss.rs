//! SPSS's sav and zsav files.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::dataset::{Dataset, check_rows, damaged};
use super::fields::Fields;
use super::spss_dictionary::{Dictionary, SLOT};
use crate::Result;
use crate::read::size::{Room, unpacks_past};

const SYSTEM_MISSING: f64 = f64::MIN;

pub(super) fn read(whole: &[u8], unpacked_limit: u64) -> Result<Dataset> {
    let mut file = Fields { rest: whole, is_big_endian: whole.get(64) == Some(&0) };
    file.take(64)?;
    let (layout, _slots, packing, _weight) = (file.int()?, file.int()?, file.int()?, file.int()?);
    let (stated_rows, bias) = (file.int()?, file.number()?);
    file.take(84)?;
    // Packed numbers are counted from the bias, which also shows a mainframe's numbers for what they are.
    if !matches!((layout, packing), (2 | 3, 0..=2)) || (bias != 100.0 && bias != 0.0) {
        return Err(damaged("its header is not one that SPSS writes"));
    }
    let dictionary = Dictionary::read(&mut file, &mut Room::for_file(whole.len()))?;
    let inflated = if packing == 2 { inflate(file, whole.len(), unpacked_limit)? } else { Vec::new() };
    let data = Fields { rest: if packing == 2 { &inflated } else { file.rest }, ..file };
    let mut slots = Slots { data, codes: &[], bias: (packing > 0).then_some(bias) };

    let (mut row, mut rows, mut text) = (vec![0; dictionary.row_length()], 0, Vec::new());
    let Dictionary { variables, widths, encoding, .. } = dictionary;
    let mut dataset = Dataset::new(variables, encoding, Room::for_file(whole.len() + inflated.len()))?;
    while slots.fill(&mut row)? {
        let mut row = Fields { rest: &row, ..file };
        for (column, widths) in widths.iter().enumerate() {
            if widths.is_empty() {
                let number = Some(row.number()?).filter(|number| *number != SYSTEM_MISSING);
                dataset.push_number(column, number.unwrap_or(f64::NAN))?;
                continue;
            }
            text.clear();
            for &width in widths {
                text.extend(&row.take(width.next_multiple_of(SLOT))?[..width]);
            }
            dataset.push_text(column, &text)?;
        }
        rows += 1;
    }
    // A program that writes as it goes may not know the number.
    if stated_rows > 0 {
        check_rows(rows, stated_rows as u64)?;
    }
    Ok(dataset)
}

/// The blocks of a zsav file lie one after another, up to a list of them at the file's end.
fn inflate(mut file: Fields<'_>, file_length: usize, limit: u64) -> Result<Vec<u8>> {
    let (_, list_start, list_length) = (file.unsigned(8)?, file.unsigned(8)?, file.unsigned(8)?);
    let length = (file.rest.len() as u64).checked_sub(list_length);
    let length = length.filter(|_| list_start.checked_add(list_length) == Some(file_length as u64));
    let mut blocks = file.take(length.ok_or_else(|| damaged("it ends too soon"))? as usize)?;
    let mut data = Vec::new();
    while !blocks.is_empty() {
        let (mut block, before) = (ZlibDecoder::new(blocks), blocks.len());
        (&mut block).take(limit + 1 - data.len() as u64).read_to_end(&mut data).map_err(damaged)?;
        blocks = block.into_inner();
        if data.len() as u64 > limit {
            return Err(unpacks_past(limit));
        }
        if blocks.len() == before {
            return Err(damaged("a block is empty"));
        }
    }
    Ok(data)
}

struct Slots<'a> {
    data: Fields<'a>,
    /// What is left of eight codes, each of which stands for a slot or says that it follows them.
    codes: &'a [u8],
    /// None if slots are not packed.
    bias: Option<f64>,
}

impl Slots<'_> {
    /// Reads the next row, if there is one.
    fn fill(&mut self, row: &mut [u8]) -> Result<bool> {
        for (at, slot) in row.as_chunks_mut::<SLOT>().0.iter_mut().enumerate() {
            match self.next()? {
                Some(next) => *slot = next,
                None if at == 0 => return Ok(false),
                None => return Err(damaged("it ends within a row")),
            }
        }
        Ok(true)
    }

    fn next(&mut self) -> Result<Option<[u8; SLOT]>> {
        let stored = if self.data.is_big_endian { f64::to_be_bytes } else { f64::to_le_bytes };
        loop {
            if self.codes.is_empty() && self.data.rest.is_empty() {
                return Ok(None);
            }
            let Some(bias) = self.bias else { break };
            match self.codes.split_off_first() {
                None => self.codes = self.data.take(SLOT)?,
                Some(0) => {}
                Some(252) => return Ok(None),
                Some(253) => break,
                Some(254) => return Ok(Some([b' '; SLOT])),
                Some(255) => return Ok(Some(stored(SYSTEM_MISSING))),
                Some(&code) => return Ok(Some(stored(f64::from(code) - bias))),
            }
        }
        Ok(self.data.take(SLOT)?.first_chunk().copied())
    }
}
