//! The opening sentences, and the order of the sections.

use hemalens_study::Flaw;
use hemalens_study::describe::{Comparison, Description, Variable};

use super::differences::{differences, differs};
use super::plots;
use super::quality::quality;
use crate::cohort;
use crate::format::{self, count, counted, quoted};
use crate::page::{Html, Page, Tone};

pub fn page(description: &Description) -> Page {
    let cohort = &description.cohort;
    let mut opening = Html::new();
    cohort::warn_if_simulated(&mut opening, cohort);
    summary(description).iter().for_each(|sentence| _ = opening.lead(sentence));
    let telling: Vec<&str> = (description.variables.iter())
        .filter(|variable| {
            variable.comparison.as_ref().is_some_and(|comparison| gives_a_class_away(variable, comparison))
        })
        .map(|variable| variable.label.as_str())
        .collect();
    if !telling.is_empty() {
        let advice =
            "If the label was derived from such a column, a model that uses it only repeats the definition.";
        opening.callout(
            Tone::Caution,
            format!("A class is almost perfectly separated by {}.", format::series(&telling)),
            advice,
        );
    }
    Page::new(format!("Description of a cohort by {}", quoted(&cohort.target)), &cohort.source, opening)
        .section("Data quality", quality(description))
        .section("Cohort table", cohort::table(cohort, &description.variables))
        .section("Differences between the classes", differences(description))
        .section("Distributions", plots::distributions(description))
        .section("Correlations", plots::correlations(&description.correlations))
}

/// The sentences that open the page.
pub fn summary(description: &Description) -> Vec<String> {
    let Description { cohort, quality, variables, .. } = description;
    let size = format!(
        "This describes {} of the {} read, in {} classes, with {}.",
        if cohort.rows == cohort.flow.rows_read { "all".into() } else { count(cohort.rows) },
        counted(cohort.flow.rows_read, "row"),
        cohort.classes.len(),
        counted(variables.len(), "variable")
    );
    let unusable = cohort
        .flaws
        .iter()
        .filter(|flawed| flawed.flaw == Flaw::Unusable)
        .map(|flawed| flawed.rows.count)
        .sum();
    let faults = [
        (quality.incomplete_rows, "row", " with a missing value"),
        (unusable, "impossible or unreadable value", ""),
        (quality.duplicates.count, "duplicate row", ""),
        (quality.shifted.count, "shifted-looking row", ""),
        (
            quality.inconsistent.as_ref().map_or(0, |rows| rows.count),
            "row",
            " whose red-cell indices disagree",
        ),
    ];
    let faults: Vec<String> = faults
        .iter()
        .filter(|fault| fault.0 > 0)
        .map(|(number, noun, rest)| counted(*number, noun) + rest)
        .collect();
    let faults = match faults.is_empty() {
        true => "No missing, impossible, duplicate or shifted values were found.".into(),
        false => format!("The checks found {}.", format::series(&faults)),
    };

    let mut differing: Vec<&Variable> =
        variables.iter().filter(|variable| variable.comparison.as_ref().is_some_and(differs)).collect();
    differing.sort_by(|a, b| b.largest_effect().total_cmp(&a.largest_effect()));
    let leading: Vec<&str> = differing
        .iter()
        .filter(|variable| variable.largest_effect() > 0.0)
        .take(3)
        .map(|variable| variable.label.as_str())
        .collect();
    let differences = match (differing.len(), leading.is_empty()) {
        (0, _) => "No variable differs between the classes by more than chance can explain.".into(),
        (number, true) => {
            format!("The classes differ by more than chance in {}.", counted(number, "variable"))
        }
        (number, false) => format!(
            "The classes differ by more than chance in {}; among measurements, most in {}.",
            counted(number, "variable"),
            format::series(&leading)
        ),
    };
    vec![size, faults, differences]
}

/// A delta of 0.98 is an AUC of 0.99, which a class of a few rows can reach by luck.
fn gives_a_class_away(variable: &Variable, comparison: &Comparison) -> bool {
    let mut classes = comparison.cliffs_delta.iter().zip(&variable.class_rows);
    let known: usize = variable.class_rows.iter().sum();
    classes
        .any(|(delta, &rows)| rows.min(known - rows) >= 20 && delta.is_some_and(|delta| delta.abs() >= 0.98))
}
