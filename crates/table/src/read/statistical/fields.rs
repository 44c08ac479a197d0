//! Binary fields, taken one after another. No stated length is believed before its bytes are there.

use super::dataset::damaged;
use crate::Result;

#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(|| damaged("it ends too soon"))
    }

    /// The next `count` items of `size` bytes, as fields of their own.
    pub fn part(&mut self, count: usize, size: usize) -> Result<Self> {
        Ok(Self { rest: self.take(count.saturating_mul(size))?, ..*self })
    }

    /// Takes this mark, if it comes next.
    pub fn skip(&mut self, mark: &[u8]) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    pub fn unsigned(&mut self, size: usize) -> Result<u64> {
        let (bytes, shift) = (self.take(size)?.iter(), |number, byte: &u8| number << 8 | u64::from(*byte));
        Ok(if self.is_big_endian { bytes.fold(0, shift) } else { bytes.rfold(0, shift) })
    }

    pub fn int(&mut self) -> Result<i32> {
        self.unsigned(4).map(|bits| bits as i32)
    }

    pub fn count(&mut self) -> Result<usize> {
        self.unsigned(4).map(|count| count as usize)
    }

    pub fn number(&mut self) -> Result<f64> {
        self.unsigned(8).map(f64::from_bits)
    }

    /// Bytes that follow their length.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }
}
