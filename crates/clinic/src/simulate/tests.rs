use hemalens_table::Cell;
use proptest::prelude::*;

use super::population::text;
use super::simulation::Person;
use super::*;

const THROMBOPHILIA: Kind = Kind::Thrombophilia { wrong_share: PAPER_WRONG_SHARE };

struct Drawn {
    kind: Kind,
    people: Vec<Person>,
}

impl Drawn {
    fn new(kind: Kind, rows: u64) -> Self {
        Self { kind, people: Simulation { kind, rows, seed: 7 }.people().collect() }
    }

    fn cells(&self, column: &str) -> impl Iterator<Item = &Cell<'static>> {
        let index = self.kind.schema().position(column).unwrap();
        self.people.iter().map(move |person| &person.row[index])
    }

    fn numbers(&self, column: &str) -> Vec<f64> {
        let value = |cell: &Cell| {
            if let Cell::Number(value) = cell { *value } else { f64::from(*cell == text("male")) }
        };
        self.cells(column).map(value).collect()
    }

    fn count(&self, column: &str, value: &str) -> usize {
        self.cells(column).filter(|cell| **cell == Cell::from(value)).count()
    }

    fn moments(&self, column: &str, label: &'static str) -> (f64, f64) {
        let in_class =
            self.numbers(column).into_iter().zip(self.cells("label")).filter(|(_, l)| **l == text(label));
        moments(&in_class.map(|(value, _)| value).collect::<Vec<_>>())
    }

    fn correlation(&self, first: &str, second: &str) -> f64 {
        let (x, y) = (self.numbers(first), self.numbers(second));
        let ((x_mean, x_sd), (y_mean, y_sd)) = (moments(&x), moments(&y));
        x.iter().zip(&y).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum::<f64>()
            / (x.len() as f64 * x_sd * y_sd)
    }
}

fn moments(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / n).sqrt())
}

#[test]
fn alpha_has_the_published_moments_and_correlations() {
    let drawn = Drawn::new(Kind::Alpha, 20_000);
    for (column, two_gene, one_gene) in [
        ("rbc", (6.14, 0.59), (5.69, 0.46)),
        ("hb", (12.96, 1.34), (14.15, 1.44)),
        ("hct", (42.10, 3.97), (42.98, 3.56)),
        ("mcv", (68.61, 3.29), (75.56, 3.99)),
        ("mch", (21.12, 1.28), (24.92, 1.86)),
        ("mchc", (30.77, 1.08), (32.89, 1.31)),
        ("rdw_cv", (15.14, 1.16), (13.94, 1.01)),
        ("hba2", (2.30, 0.30), (2.42, 0.29)),
        ("hbf", (0.41, 0.35), (0.13, 0.29)),
        ("wbc", (6.95, 1.74), (7.31, 1.73)),
        ("mxd_pct", (9.13, 3.56), (8.14, 2.97)),
    ] {
        for (label, (mean, sd)) in [("two_gene", two_gene), ("one_gene", one_gene)] {
            let found = drawn.moments(column, label);
            assert!((found.0 - mean).abs() < 0.06 * sd, "mean of {column} in {label}: {found:?}");
            assert!((found.1 / sd - 1.0).abs() < 0.06, "SD of {column} in {label}: {found:?}");
        }
    }
    #[rustfmt::skip]
    let published = [
        ("hb", "rbc", 0.48), ("rbc", "mcv", -0.45), ("rbc", "mch", -0.39), ("rbc", "mchc", -0.2),
        ("hb", "mcv", 0.48), ("hb", "mch", 0.6), ("hb", "mchc", 0.62), ("mcv", "mch", 0.9),
        ("mch", "mchc", 0.82), ("mcv", "mchc", 0.55), ("hct", "rbc", 0.72), ("hct", "hb", 0.89),
        ("rdw_cv", "hb", -0.31), ("rdw_cv", "rbc", 0.36), ("rdw_cv", "mcv", -0.66), ("rdw_cv", "mch", -0.64),
        ("rdw_cv", "mchc", -0.46), ("hba", "hbf", -0.7), ("hba", "hba2", -0.56), ("hbf", "hba2", -0.27),
        ("plt", "mpv", -0.31), ("plt", "pdw", -0.34), ("plt", "p_lcr", -0.34), ("pdw", "mpv", 0.8),
        ("pdw", "p_lcr", 0.88), ("mpv", "p_lcr", 0.9), ("lymph_pct", "neut_pct", -0.95),
        ("mxd_pct", "neut_pct", -0.57), ("sex", "rbc", 0.6), ("sex", "hb", 0.67), ("sex", "hct", 0.72),
    ];
    for (first, second, expected) in published {
        let found = drawn.correlation(first, second);
        assert!((found - expected).abs() < 0.09, "{first} with {second}: {found}");
    }
}

#[test]
fn indices_obey_their_identities() {
    for kind in [Kind::Alpha, Kind::Beta] {
        let drawn = Drawn::new(kind, 3000);
        let [rbc, hb, hct, mcv, mch, mchc] =
            ["rbc", "hb", "hct", "mcv", "mch", "mchc"].map(|c| drawn.numbers(c));
        for i in 0..rbc.len() {
            for ratio in [
                10.0 * hct[i] / rbc[i] / mcv[i],
                10.0 * hb[i] / rbc[i] / mch[i],
                100.0 * hb[i] / hct[i] / mchc[i],
            ] {
                assert!((ratio - 1.0).abs() < 0.015, "{kind:?}, row {i}: {ratio}");
            }
        }
    }
    let drawn = Drawn::new(Kind::Alpha, 3000);
    for parts in [["hba", "hba2", "hbf"], ["lymph_pct", "mxd_pct", "neut_pct"]] {
        let [a, b, c] = parts.map(|column| drawn.numbers(column));
        assert!((0..a.len()).all(|i| (a[i] + b[i] + c[i] - 100.0).abs() < 1e-9));
    }
}

#[test]
fn classes_have_the_papers_sizes() {
    let paper = |kind: Kind| Drawn::new(kind, kind.paper_rows());
    assert_eq!(paper(Kind::Alpha).count("label", "two_gene"), 506);
    assert_eq!(paper(Kind::Beta).count("label", "carrier"), 2015);
    let drawn = paper(THROMBOPHILIA);
    assert_eq!(
        ["D0", "D1", "D2", "D3", "D4"].map(|label| drawn.count("diagnosis", label)),
        [113, 105, 228, 20, 30]
    );
    assert_eq!(drawn.people.iter().filter(|person| person.truth[3] == Cell::Bool(true)).count(), 36);
    assert!(drawn.count("protein_c", "") > 0);
    assert!(drawn.count("localization", "deep vein, pulmonary embolism") > 0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_size_gives_full_rows_that_the_seed_decides(rows in 0..60u64, seed: u64, wrong_share in 0.0..0.5) {
        for kind in [Kind::Alpha, Kind::Beta, Kind::Thrombophilia { wrong_share }] {
            let draw = || Simulation { kind, rows, seed }.people().map(|person| person.row).collect::<Vec<_>>();
            let cohort = draw();
            prop_assert_eq!(cohort.len() as u64, rows);
            prop_assert!(cohort.iter().all(|row| row.len() == kind.schema().fields.len()));
            prop_assert_eq!(cohort, draw());
        }
    }
}
