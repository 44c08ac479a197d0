//! Rows of output: a patient's result, and the blank template.

use std::io;

use hemalens_lab::Sex;
use hemalens_table::{Cell, Cells, Kind, RowWriter, Schema};

use super::assessment::Assessment;
use super::columns::columns;

impl Assessment {
    pub fn schema() -> Schema {
        Schema::default()
            .with(Kind::Text, ["id", "sex"])
            .with(Kind::Number, ["age_years"])
            .with(Kind::Text, ["finding", "sydney", "acr_eular"])
            .with(Kind::Number, ["acr_clinical_points", "acr_laboratory_points"])
            .with(Kind::Text, ["acr_points", "antibodies"])
            .with(Kind::Number, ["apl_index"])
            .with(Kind::Text, ["triple_positive", "hereditary_grade", "defects", "cannot_be_interpreted"])
            .with(Kind::Text, ["not_tested", "repeat_from"])
            .with(Kind::Prose, ["next_step", "reasons", "warnings"])
    }

    /// Puts one cell for each column of [`Self::schema`].
    pub fn put(&self, row: &mut impl Cells) {
        let acr = &self.acr_eular;
        row.put(self.id.as_str());
        row.put(self.sex.map(Sex::key));
        row.put(self.age_years);
        row.put(self.finding.key());
        row.put(self.sydney.status.key());
        row.put(acr.status.key());
        row.put(f64::from(acr.clinical.least));
        row.put(f64::from(acr.laboratory.least));
        let earned = acr.domains.iter().filter_map(|score| Some((score, score.basis.as_ref()?)));
        row.put(joined(
            earned.map(|(score, basis)| format!("{} {}: {basis}", score.domain.key(), score.points.least)),
        ));
        row.put(self.antibodies.join("; "));
        row.put(self.apl_index.map(f64::from));
        row.put(self.triple_positive.key());
        row.put(self.hereditary.grade.key());
        row.put(joined(
            self.hereditary
                .defects
                .iter()
                .map(|defect| format!("{} ({} risk)", defect.name, defect.grade.key())),
        ));
        let spoiled = self.results.iter().filter(|result| !result.obstacles.is_empty());
        row.put(joined(spoiled.map(|result| format!("{}: {}", result.describe(), result.why_spoiled()))));
        row.put(joined(self.not_tested().map(|test| test.label().to_owned())));
        row.put(self.repeat_from().map(|date| date.to_string()));
        row.put(self.next_steps().join("; "));
        row.put(self.reasons().join("; "));
        row.put(self.warnings.join("; "));
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join("; ")
}

/// The blank work-up sheet.
pub struct Template;

impl Template {
    pub fn schema() -> Schema {
        columns().iter().map(|column| (column.key.as_str(), Kind::Text)).collect()
    }

    /// Writes the one row that explains each column. The reader passes over it.
    pub fn write(out: &mut dyn RowWriter) -> io::Result<()> {
        out.extend(&mut std::iter::once(
            columns().iter().map(|column| Cell::from(column.explanation())).collect(),
        ))
    }
}
