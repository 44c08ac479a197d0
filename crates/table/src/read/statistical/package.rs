//! Which statistical package wrote a file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::dataset::damaged;
use super::{labels, sas_data, spss, stata, transport};
use crate::read::header::Catalog;
use crate::read::size::whole;
use crate::read::stream::RowStream;
use crate::{Bytes, Error, Input, Result};

#[derive(Clone, Copy)]
pub enum Package {
    Spss,
    Stata,
    Sas,
    SasTransport,
    /// A kindred format that is not read, and what to do about it.
    Other(&'static str),
}

impl Package {
    pub fn of(start: &[u8]) -> Option<Self> {
        let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
        Some(match start {
            [b'$', b'F', b'L', b'2' | b'3', ..] => Self::Spss,
            [110..=115, 1 | 2, 1, ..] => Self::Stata,
            [102..=109, 0..=2, 1, ..] => Self::Other("this is a file of Stata 6 or older; save it again"),
            _ if has(0, b"<stata_dta>") => Self::Stata,
            _ if has(12, b"\xc2\xea\x81\x60") => Self::Sas,
            _ if has(12, b"\xc2\xea\x81\x63") => {
                Self::Other("this is a catalog of SAS formats, and has no rows")
            }
            _ if has(0, b"HEADER RECORD*******LIB") => Self::SasTransport,
            _ if has(0, b"**COMPRESSED**") => {
                Self::Other("this is a file of SAS's PROC CPORT; write it with the XPORT engine, or as CSV")
            }
            _ if has(8, b"ENCRYPTEDSAV") => Self::Other("this SPSS file has a password; save it without one"),
            _ => return None,
        })
    }

    pub fn read(
        self,
        input: &Input,
        bytes: Bytes,
        sheet: Option<&str>,
        catalog: &'static dyn Catalog,
    ) -> Result<RowStream> {
        let read = || match self {
            Self::Spss => spss::read(&whole(bytes)?, input.unpacked_limit()),
            Self::Stata => stata::read(&whole(bytes)?),
            Self::Sas => sas_data::read(whole(bytes)?),
            Self::SasTransport => transport::read(&whole(bytes)?, sheet),
            Self::Other(problem) => Err(Error::invalid(problem)),
        };
        // The libraries are young, and a server must outlive their faults.
        let dataset = catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged("its parts do not fit"))??;
        labels::table(dataset, catalog)
    }
}
