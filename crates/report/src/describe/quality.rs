//! The rows to check in the file.

use hemalens_study::describe::{Description, RowList};

use super::plots;
use crate::cohort;
use crate::format::{count, percent};
use crate::page::{Html, Table};

pub(super) fn quality(description: &Description) -> Html {
    let Description { cohort, quality, .. } = description;
    let mut table = Table::new("Rows to check in the file", ["Check", "Rows", "Row numbers"]).words([2]);
    let checks: [(&str, Option<&RowList>); 3] = [
        ("Duplicates\nThe same as an earlier row in every column. Left out.", Some(&quality.duplicates)),
        (
            "Shifted-looking\nValues fit the neighboring columns and not their own; a rare disease can look so too. Kept.",
            Some(&quality.shifted),
        ),
        (
            "Indices disagree\nHb, Hct or MCH is over 10% from what the other indices imply. Kept.",
            quality.inconsistent.as_ref(),
        ),
    ];
    for (check, rows) in checks {
        rows.into_iter().for_each(|rows| {
            _ = table.row([check.into(), count(rows.count), cohort::row_numbers(rows, |_| None)])
        });
    }
    let mut html = Html::new();
    html.figures([cohort::flow(cohort, None)].into_iter().chain(plots::missing(description)));
    html.table(&table).append(cohort::reading(cohort));
    html.note(format!(
        "Rows are numbered as in a spreadsheet. {} of the rows have every value. Data hash (SHA-256): {}.",
        percent(1.0 - quality.incomplete_rows as f64 / cohort.rows as f64),
        cohort.data_sha256
    ));
    html
}
