//! Held-out figures as tiles, rows and curves, for both pages.

use hemalens_federate::Figures;
use hemalens_stats::Interval;

use crate::format::{self, count, fixed, percent};
use crate::page::{Figure, Table, Tile};
use crate::plot::{Axis, Lines, Series};

pub(super) const TOO_FEW: &str = "too few";
const FIGURE_HEADERS: [&str; 5] = ["Positive", "Negative", "AUC", "Sensitivity", "Specificity"];

pub(super) fn three_decimals(value: f64) -> String {
    fixed(value, 3)
}

pub(super) fn cell(figure: Option<Interval>, number: fn(f64) -> String) -> String {
    figure.map_or(TOO_FEW.into(), |figure| {
        format!("{}\n{}", number(figure.value), format::range(&figure, number))
    })
}

pub(super) fn tiles(figures: &Figures) -> impl Iterator<Item = Tile> {
    let tile = |label: &str, figure: Option<Interval>, number: fn(f64) -> String| {
        figure.map(|figure| Tile {
            label: label.into(),
            value: number(figure.value),
            detail: format::range(&figure, number),
        })
    };
    let tiles = [
        tile("AUC", figures.auc, three_decimals),
        tile("Sensitivity", figures.sensitivity, percent),
        tile("Specificity", figures.specificity, percent),
    ];
    tiles.into_iter().flatten()
}

pub(super) fn figures_table(caption: &str, first: &str) -> Table {
    Table::new(caption, [first].into_iter().chain(FIGURE_HEADERS))
}

pub(super) fn figures_row(name: &str, figures: &Figures) -> [String; 6] {
    let [positives, negatives] =
        [figures.positives, figures.negatives].map(|rows| count(rows.round() as usize));
    let [sensitivity, specificity] =
        [figures.sensitivity, figures.specificity].map(|share| cell(share, percent));
    [name.into(), positives, negatives, cell(figures.auc, three_decimals), sensitivity, specificity]
}

pub(super) fn roc<const N: usize>(curves: [(&str, &Figures); N]) -> Option<Figure> {
    let known = curves.into_iter().enumerate().filter(|(_, (_, figures))| !figures.roc.is_empty());
    let mut lines: Vec<Series> =
        known.map(|(index, (name, figures))| Series::new(index, name, figures.roc.clone())).collect();
    (!lines.is_empty()).then(|| {
        lines.push(Series::reference("Chance", [(0.0, 0.0), (1.0, 1.0)]));
        let axis = |title| Axis::new(title).range(0.0, 1.0).percent();
        let plot = Lines::new(axis("1 − specificity"), axis("Sensitivity"), lines);
        Figure::new("roc", "ROC curve", "On the held-out rows, from binned scores.", plot.draw())
    })
}
