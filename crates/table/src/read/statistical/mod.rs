//! The files of SPSS, Stata and SAS. Each reader fills a `Dataset` with what its file stores, and `labels` says what
//! that means.

mod dataset;
mod dates;
mod fields;
mod labels;
mod package;
mod sas;
mod sas_data;
mod spss;
mod spss_dictionary;
mod stata;
mod transport;

pub(super) use package::Package;
