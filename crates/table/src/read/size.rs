//! The limits on a file that is held in memory, and on what it unpacks to.

use std::io::Read;

use crate::input::SIZE_LIMIT;
use crate::{Error, Result};

pub(super) fn whole(bytes: impl Read) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    if bytes.take(SIZE_LIMIT + 1).read_to_end(&mut file)? as u64 > SIZE_LIMIT {
        return Err(Error::too_large(
            "the file is larger than the limit of 1 GB; split it, or save it as CSV",
        ));
    }
    Ok(file)
}

pub(super) fn unpacks_past(limit: u64) -> Error {
    let limit = if limit == SIZE_LIMIT { "1 GB".to_owned() } else { format!("{} MB", limit / 1_000_000) };
    Error::too_large(format!("it unpacks to more than the limit of {limit}; unpack it first, or split it"))
}

/// The memory that is left for a file's cells. Labels and merged cells let a few bytes stand for very many.
pub(super) struct Room(usize);

impl Room {
    const SWELLING: usize = 200;

    pub fn for_file(length: usize) -> Self {
        Self(length.saturating_mul(Self::SWELLING).clamp(16 << 20, SIZE_LIMIT as usize))
    }

    #[inline]
    pub fn take(&mut self, bytes: usize) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            Error::too_large(format!(
                "its cells take more than the limit of 1 GB, or of {} times its size; save it as CSV",
                Self::SWELLING
            ))
        })?;
        Ok(())
    }
}
