//! Where a site's kit and rows are.

use std::path::PathBuf;

use hemalens_lab::{Input, ReadOptions, Table};
use hemalens_study::read_cohort;
use serde::{Deserialize, Serialize};

use crate::Result;

/// What the site's own staff chose when they started it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub name: String,
    pub kit: PathBuf,
    pub file: PathBuf,
    pub read: ReadOptions,
}

impl Setup {
    pub fn table(&self) -> Result<Table> {
        Ok(read_cohort(&Input::path(&self.file), &self.read)?)
    }
}
