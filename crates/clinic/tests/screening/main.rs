mod couples;
mod doubts;
mod findings;
mod formulas;
mod modifiers;
mod rules_file;

use hemalens_clinic::screening::{Assessment, Rules};
use hemalens_lab::Analyte::{self, Hb, Mch, Mcv};
use hemalens_lab::Sample;

/// A normal adult's count, but for these values.
fn adult(values: &[(Analyte, f64)]) -> Sample {
    only(&[&[(Hb, 14.0), (Mcv, 88.0), (Mch, 29.0)], values].concat())
}

fn only(values: &[(Analyte, f64)]) -> Sample {
    values.iter().fold(Sample::new("1"), |sample, &(analyte, value)| sample.with(analyte, value))
}

fn aged(age: f64, values: &[(Analyte, f64)]) -> Sample {
    Sample { age_years: Some(age), ..adult(values) }
}

fn assess(sample: &Sample) -> Assessment {
    Rules::built_in().assess(sample, false)
}

fn finding(sample: &Sample) -> &'static str {
    assess(sample).finding().map_or("not_screened", |finding| finding.key())
}

fn next_step(sample: &Sample) -> String {
    hemalens_wording::Wording::english().join(assess(sample).steps.messages(), " ")
}
