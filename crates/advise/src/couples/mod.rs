//! Couples, from stated genotypes or from the screened rows of a file.

mod pairing;

use std::cmp::Ordering;
use std::io;

use hemalens_clinic::couple::{Outlook, Partner, Risk};
use hemalens_table::{Cell, Kind, RowWriter, Schema};
use hemalens_wording::Wording;

pub use pairing::{Pairing, Unpaired, from_file};

/// One partner of a couple.
#[derive(Clone, Debug)]
pub struct Member {
    /// Absent for a stated genotype, and for a partner who is not in the file.
    pub id: Option<String>,
    /// The finding, or the genotype as stated.
    pub basis: String,
    pub partner: Partner,
    /// Whether screening asked for the other partner to be tested.
    needs_partner_tested: bool,
}

#[derive(Clone, Debug)]
pub struct Couple {
    /// The value that paired the rows, or a lone row's id; empty for stated genotypes.
    pub key: String,
    pub members: [Member; 2],
    pub gestation_weeks: Option<f64>,
    pub outlook: Outlook,
}

/// Couples with the gravest first, after any rows that could not be paired.
#[derive(Clone, Debug)]
pub struct Couples {
    pub couples: Vec<Couple>,
    pub unpaired: Vec<Unpaired>,
    pub wording: Wording,
    from_file: bool,
}

impl Member {
    fn stated(basis: &str, partner: Partner) -> Self {
        Self { id: None, basis: basis.to_owned(), partner, needs_partner_tested: false }
    }
}

impl Couple {
    fn new(key: String, members: [Member; 2], gestation_weeks: Option<f64>) -> Self {
        let outlook = Outlook::of(&members[0].partner, &members[1].partner);
        Self { key, members, gestation_weeks, outlook }
    }

    /// What the partners are called in advice.
    pub fn names(&self) -> [&str; 2] {
        match self.members.each_ref().map(|member| member.id.as_deref()) {
            [Some(first), second] => [first, second.unwrap_or("the partner")],
            [None, _] => ["the first partner", "the second partner"],
        }
    }

    pub fn next_step(&self, risk: &Risk) -> String {
        self.outlook.next_step(risk, self.names())
    }

    /// Each partner who needs more tests, with those tests.
    pub fn still_to_test(&self) -> Vec<String> {
        let open = self.names().into_iter().zip(self.outlook.tests()).filter(|(_, tests)| !tests.is_empty());
        open.map(|(name, tests)| {
            format!("{name}: {}", tests.iter().map(|test| test.label()).collect::<Vec<_>>().join(", "))
        })
        .collect()
    }

    /// The greatest certain risk, and the greatest possible one.
    pub fn gravest(&self) -> (f64, f64) {
        self.outlook.risks.iter().fold((0.0, 0.0), |(min, max), risk| (risk.min.max(min), risk.max.max(max)))
    }

    /// Certain risk comes first. Most open risks are ranges from zero, so a known carrier counts for more
    /// than their upper end. Then the pregnancy with the least time left.
    fn priority(&self, other: &Self) -> Ordering {
        let rank = |couple: &Self| {
            let (certain, possible) = couple.gravest();
            let carriers =
                couple.members.iter().filter(|member| member.needs_partner_tested && possible > 0.0);
            (certain, carriers.count(), possible, couple.gestation_weeks)
        };
        rank(other).partial_cmp(&rank(self)).unwrap_or(Ordering::Equal)
    }
}

impl Couples {
    pub fn stated(
        first: &str,
        second: &str,
        wording: Wording,
    ) -> Result<Self, hemalens_clinic::couple::StateError> {
        let members = [Member::stated(first, first.parse()?), Member::stated(second, second.parse()?)];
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
    }

    /// A row for every condition of a stated couple. For a file, one for each condition that a couple
    /// may face, or one with `none`.
    pub fn write_rows(&self, out: &mut dyn RowWriter) -> io::Result<()> {
        for unpaired in &self.unpaired {
            let mut row = vec![Cell::Empty; self.schema().fields.len() - 1];
            row[0] = unpaired.key.as_str().into();
            row.push(unpaired.problem.as_str().into());
            out.extend(&mut std::iter::once(row))?;
        }
        for couple in &self.couples {
            let risks = couple.outlook.risks.iter().filter(|risk| !self.from_file || risk.max > 0.0);
            let mut rows: Vec<[Cell; 4]> = risks
                .map(|risk| {
                    [
                        risk.condition.key().into(),
                        risk.min.into(),
                        risk.max.into(),
                        couple.next_step(risk).into(),
                    ]
                })
                .collect();
            if rows.is_empty() {
                rows.push(["none".into(), 0.0.into(), 0.0.into(), couple.outlook.all_clear().into()]);
            }
            let mut start: Vec<Cell> = Vec::new();
            if self.from_file {
                start.push(couple.key.as_str().into());
                start.extend(
                    couple
                        .members
                        .iter()
                        .flat_map(|one| [one.id.as_deref().into(), one.basis.as_str().into()]),
                );
                start.extend([couple.gestation_weeks.into(), couple.still_to_test().join("; ").into()]);
            }
            out.extend(&mut rows.into_iter().map(|risk| [&start[..], &risk].concat()))?;
        }
        Ok(())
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
