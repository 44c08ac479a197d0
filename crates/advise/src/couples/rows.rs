//! Couples as result rows.

use std::io;

use hemalens_clinic::couple::StateError;
use hemalens_table::{Cell, Kind, RowWriter, Schema};
use hemalens_wording::{Message, Wording};

use super::couple::{Basis, Couple, Member};

/// Couples with the gravest first, after any rows that could not be paired.
#[derive(Clone, Debug)]
pub struct Couples {
    pub couples: Vec<Couple>,
    pub unpaired: Vec<Unpaired>,
    pub wording: Wording,
    pub(super) from_file: bool,
}

/// Rows that do not make one couple. Guessing could pair the wrong people.
#[derive(Clone, Debug)]
pub struct Unpaired {
    pub key: String,
    pub problem: Message,
}

impl Couples {
    pub fn stated(first: &str, second: &str, wording: Wording) -> Result<Self, StateError> {
        let member =
            |stated: &str| Ok(Member::without_sample(Basis::Stated(stated.to_owned()), stated.parse()?));
        let members = [member(first)?, member(second)?];
        Ok(Self {
            couples: vec![Couple::new(String::new(), members, None)],
            unpaired: Vec::new(),
            from_file: false,
            wording,
        })
    }

    pub fn schema(&self) -> Schema {
        let mut schema = Schema::default();
        if self.from_file {
            schema = schema
                .with(Kind::Text, ["couple", "first_id", "first_finding", "second_id", "second_finding"])
                .with(Kind::Number, ["gestation_weeks"])
                .with(Kind::Text, ["still_to_test"]);
        }
        schema
            .with(Kind::Text, ["condition"])
            .with(Kind::Number, ["min", "max"])
            .with(Kind::Prose, ["next_step"])
            .with(Kind::Text, ["step_codes"])
            .with(Kind::Prose, self.from_file.then_some("doubts"))
    }

    /// A row for every condition of a stated couple. For a file, one for each condition that a couple
    /// may face, or one with `none`.
    pub fn write_rows(&self, out: &mut dyn RowWriter) -> io::Result<()> {
        let before_advice = self.schema().fields.len() - 3;
        let unpaired = self.unpaired.iter().map(|Unpaired { key, problem }| {
            let mut row = vec![key.as_str().into()];
            row.resize(before_advice, Cell::Empty);
            row.extend(self.advice(std::slice::from_ref(problem)));
            row.push(Cell::Empty);
            row
        });
        out.extend(&mut unpaired.chain(self.couples.iter().flat_map(|couple| self.rows(couple))))
    }

    fn rows<'a>(&self, couple: &'a Couple) -> Vec<Vec<Cell<'a>>> {
        let mut start: Vec<Cell> = Vec::new();
        if self.from_file {
            start.push(couple.key.as_str().into());
            start.extend(
                couple.members.iter().flat_map(|one| [one.id.as_deref().into(), one.basis.key().into()]),
            );
            start.extend([
                couple.gestation_weeks.into(),
                self.wording.join(couple.still_to_test(), "; ").into(),
            ]);
        }
        let doubts = Vec::from_iter(self.from_file.then(|| self.wording.join(couple.doubts(), " | ").into()));
        let row = |condition: &'static str, min: f64, max: f64, steps: Vec<Message>| {
            [&start[..], &[condition.into(), min.into(), max.into()], &self.advice(&steps), &doubts].concat()
        };
        let risks = couple.outlook.risks.iter().filter(|risk| !self.from_file || risk.max > 0.0);
        let rows: Vec<_> =
            risks.map(|risk| row(risk.condition.key(), risk.min, risk.max, couple.next_step(risk))).collect();
        if rows.is_empty() { vec![row("none", 0.0, 0.0, couple.outlook.all_clear())] } else { rows }
    }

    /// In words, and as codes.
    fn advice(&self, steps: &[Message]) -> [Cell<'static>; 2] {
        let mut codes: Vec<_> = steps.iter().map(|step| step.key).collect();
        codes.dedup();
        [self.wording.join(steps, " ").into(), codes.join(";").into()]
    }

    pub fn headline(&self) -> String {
        let count =
            |is: fn((f64, f64)) -> bool| self.couples.iter().filter(|couple| is(couple.gravest())).count();
        let missing = self.couples.iter().filter(|couple| couple.members[1].id.is_none()).count();
        format!(
            "Couples: {}. At risk: {}. Not settled: {}. With a partner still to test: {missing}. Not paired: {}.",
            self.couples.len(),
            count(|(certain, _)| certain > 0.0),
            count(|(certain, possible)| certain == 0.0 && possible > 0.0),
            self.unpaired.len()
        )
    }
}
