//! Two partners, and what follows for their children.

use std::cmp::Ordering;

use hemalens_clinic::couple::{Outlook, Partner, Risk};
use hemalens_clinic::screening::Finding;
use hemalens_lab::Doubts;
use hemalens_wording::{Message, Value, list, message};

/// What a partner's genotypes are known from.
#[derive(Clone, Debug)]
pub enum Basis {
    Stated(String),
    /// The partner is not in the file.
    Absent,
    Screened {
        finding: Option<Finding>,
        dna: Option<String>,
    },
}

/// One partner of a couple.
#[derive(Clone, Debug)]
pub struct Member {
    /// Absent for a stated genotype, and for a partner who is not in the file.
    pub id: Option<String>,
    pub basis: Basis,
    pub partner: Partner,
    pub doubts: Doubts,
    /// Whether screening asked for the other partner to be tested.
    pub(super) needs_partner_tested: bool,
}

#[derive(Clone, Debug)]
pub struct Couple {
    /// The value that paired the rows, or a lone row's id; empty for stated genotypes.
    pub key: String,
    pub members: [Member; 2],
    pub gestation_weeks: Option<f64>,
    pub outlook: Outlook,
}

impl Basis {
    /// As rows give it, in codes.
    pub(super) fn key(&self) -> String {
        match self {
            Self::Stated(genotype) => genotype.clone(),
            Self::Absent => "untested".to_owned(),
            Self::Screened { finding, dna } => {
                let finding = finding.map_or("not_screened", Finding::key);
                dna.as_ref().map_or(finding.to_owned(), |dna| format!("{finding}; DNA {dna}"))
            }
        }
    }

    pub fn message(&self) -> Message {
        match self.clone() {
            Self::Stated(genotypes) => message!(couple.genotypes, genotypes),
            Self::Absent => message!(couple.untested),
            Self::Screened { finding, dna } => {
                let finding = finding.map_or(message!(finding.not_screened), Finding::message);
                dna.map_or(finding.clone(), |dna| message!(couple.with_dna, finding, dna))
            }
        }
    }
}

impl Member {
    pub(super) fn without_sample(basis: Basis, partner: Partner) -> Self {
        Self { id: None, basis, partner, doubts: Doubts::default(), needs_partner_tested: false }
    }
}

impl Couple {
    pub(super) fn new(key: String, members: [Member; 2], gestation_weeks: Option<f64>) -> Self {
        let outlook = Outlook::of(&members[0].partner, &members[1].partner);
        Self { key, members, gestation_weeks, outlook }
    }

    /// What the partners are called in advice.
    fn names(&self) -> [Value; 2] {
        match self.members.each_ref().map(|member| member.id.clone()) {
            [Some(first), second] => {
                [first.into(), second.map_or(message!(couple.the_partner).into(), Value::from)]
            }
            [None, _] => [message!(couple.first_partner).into(), message!(couple.second_partner).into()],
        }
    }

    pub fn next_step(&self, risk: &Risk) -> Vec<Message> {
        self.outlook.next_step(risk, &self.names())
    }

    /// Each partner who needs more tests, with those tests.
    pub fn still_to_test(&self) -> impl Iterator<Item = Message> {
        let open = self.names().into_iter().zip(self.outlook.tests()).filter(|(_, tests)| !tests.is_empty());
        open.map(|(name, tests)| message!(couple.still_to_test, name, tests = list(", ", tests)))
    }

    /// What is in doubt about either partner, which keeps their genotypes open.
    pub fn doubts(&self) -> impl Iterator<Item = Message> {
        let each = self.names().into_iter().zip(&self.members);
        each.flat_map(|(name, member)| {
            member
                .doubts
                .messages()
                .iter()
                .map(move |doubt| message!(couple.doubt, name = name.clone(), doubt = doubt.clone()))
        })
    }

    /// The greatest certain risk, and the greatest possible one.
    pub fn gravest(&self) -> (f64, f64) {
        self.outlook.risks.iter().fold((0.0, 0.0), |(min, max), risk| (risk.min.max(min), risk.max.max(max)))
    }

    /// Certain risk comes first. Most open risks are ranges from zero, so a known carrier counts for more
    /// than their upper end. Then the pregnancy with the least time left.
    pub(super) fn priority(&self, other: &Self) -> Ordering {
        let rank = |couple: &Self| {
            let (certain, possible) = couple.gravest();
            let carriers =
                couple.members.iter().filter(|member| member.needs_partner_tested && possible > 0.0);
            (certain, carriers.count(), possible, couple.gestation_weeks)
        };
        rank(other).partial_cmp(&rank(self)).unwrap_or(Ordering::Equal)
    }
}
