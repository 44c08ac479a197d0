//! A cohort as labelled rows of numbers.

use std::ops::Range;

use hemalens_lab::{Analyte, Sex};
use hemalens_learn::Data;
use ndarray::Array2;
use sha2::{Digest, Sha256};

use super::{Classes, Flow};
use crate::feature::spans;
use crate::{Feature, FlawedCell};

#[derive(Debug, Clone)]
pub struct Cohort {
    /// The name of its file.
    pub name: String,
    /// The header of the labels.
    pub target: String,
    pub classes: Classes,
    pub features: Vec<Feature>,
    /// Row-major, with NaN for missing. [`Self::spans`] gives each feature's columns.
    pub x: Array2<f64>,
    pub y: Vec<u32>,
    /// Each row's place among the table's data rows, from 1.
    pub rows: Vec<usize>,
    /// Kept only for an ordinal target, whose audit names patients.
    pub ids: Option<Vec<String>>,
    /// It came from `simulate`, and so proves nothing about patients.
    pub is_simulated: bool,
    /// Rows of one person or group have one number. Absent when every row stands alone.
    pub groups: Option<Vec<u32>>,
    /// Sex, age, site and the red-cell indices are here whether or not they are features.
    pub sex: Option<Vec<Option<Sex>>>,
    pub age_years: Option<Vec<Option<f64>>>,
    pub site: Option<Vec<String>>,
    /// Measured or derived, with NaN for missing.
    pub indices: Vec<(Analyte, Vec<f64>)>,
    pub flow: Flow,
    /// The table's rows, from 0, that were left out for repeating an earlier one.
    pub(crate) repeated: Vec<usize>,
    /// Cells of features that gave no exact value. They are patients' own, so a report only counts them.
    pub flawed: Vec<FlawedCell>,
    /// What was inferred, such as units.
    pub notes: Vec<String>,
}

impl Cohort {
    pub fn len(&self) -> usize {
        self.y.len()
    }

    pub fn is_empty(&self) -> bool {
        self.y.is_empty()
    }

    /// The rows as learners take them.
    pub fn data(&self) -> Data<'_> {
        Data::new(self.x.view(), &self.y, self.classes.count()).with_groups(self.groups.as_deref())
    }

    /// The columns of `x` that hold each feature.
    pub fn spans(&self) -> Vec<Range<usize>> {
        spans(&self.features)
    }

    /// One row of `x`.
    pub fn row(&self, row: usize) -> &[f64] {
        self.x.row(row).to_slice().expect("x is row-major")
    }

    /// How many rows each class has.
    pub fn class_rows(&self) -> Vec<usize> {
        self.data().class_totals().into_iter().map(|total| total as usize).collect()
    }

    /// SHA-256 of the values, classes and groups, whatever the form of the file.
    pub fn hash(&self) -> String {
        let (mut hasher, mut bytes) = (Sha256::new(), Vec::new());
        for row in 0..self.len() {
            let group = self.groups.as_ref().map_or(row as u32, |groups| groups[row]);
            let values =
                self.row(row).iter().map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() });
            bytes.clear();
            values
                .chain([self.y[row].into(), group.into()])
                .for_each(|word| bytes.extend(word.to_le_bytes()));
            hasher.update(&bytes);
        }
        hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
