//! The fourteen clinical features. Sites and drugs have the paper's frequencies.

use crate::simulate::draw::Dice;
use crate::simulate::population::{Row, blank_at_times, list, number, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Grade {
    RuledOut,
    Low,
    Intermediate,
    High,
    Aps,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Drug {
    Direct,
    Heparin,
    VitaminKAntagonist,
    Other,
}

const DRUGS: &[((&str, Drug), u64)] = &[
    (("rivaroxaban", Drug::Direct), 104),
    (("apixaban", Drug::Direct), 86),
    (("edoxaban", Drug::Direct), 16),
    (("dabigatran", Drug::Direct), 6),
    (("fondaparinux", Drug::Heparin), 6),
    (("enoxaparin", Drug::Heparin), 30),
    (("phenprocoumon", Drug::VitaminKAntagonist), 31),
    (("aspirin", Drug::Other), 35),
    (("clopidogrel", Drug::Other), 9),
    (("none", Drug::Other), 24),
];

const SITES: &[(&str, u64)] = &[
    ("deep vein", 169),
    ("deep vein, pulmonary embolism", 45),
    ("pulmonary embolism", 95),
    ("cerebral sinus", 13),
    ("retinal vein", 11),
    ("portal vein", 13),
    ("splanchnic vein", 1),
];

pub struct History {
    grade: Grade,
    age: f64,
    pub female: bool,
    pub events: u8,
    pub spontaneous: bool,
    drug_name: &'static str,
    pub drug: Drug,
}

impl History {
    pub fn draw(grade: Grade, dice: &mut Dice) -> Self {
        let (events, spontaneous): (&[(u8, u64)], f64) = match grade {
            Grade::RuledOut => (&[(0, 87), (1, 13)], 0.0),
            Grade::Low => (&[(0, 50), (1, 48), (2, 2)], 0.04),
            Grade::Intermediate => (&[(1, 58), (2, 33), (3, 9)], 0.66),
            Grade::High => (&[(1, 35), (2, 40), (3, 25)], 0.7),
            Grade::Aps => (&[(0, 12), (1, 53), (2, 25), (3, 10)], 0.65),
        };
        let events = dice.pick(events);
        let (drug_name, drug) = match events {
            0 => (dice.pick(&[("none", 9), ("aspirin", 1)]), Drug::Other),
            _ => dice.pick(DRUGS),
        };
        let (mean_age, youngest) = if events == 0 { (38.0, 1.0) } else { (50.0, 14.0) };
        Self {
            grade,
            age: dice.normal(mean_age, 16.0).clamp(youngest, 89.0).round(),
            // Without a thrombosis, the syndrome shows in pregnancy.
            female: dice.chance(309.0 / 496.0) || (grade == Grade::Aps && events == 0),
            events,
            spontaneous: events > 0 && dice.chance(spontaneous),
            drug_name,
            drug,
        }
    }

    pub fn write(&self, dice: &mut Dice, row: &mut Row) {
        let thrombosis = self.events > 0;
        let family_history = dice.chance(if self.grade == Grade::RuledOut { 0.3 } else { 0.45 });
        let losses = self.early_losses(dice);
        let years_since = dice.skewed(2.0, 2.0) + 5.0 * f64::from(self.events.saturating_sub(1));
        let first_age =
            (self.age - years_since - if self.grade == Grade::High { 8.0 } else { 0.0 }).max(12.0);
        let indication = [
            ("thrombosis", thrombosis),
            ("risk evaluation", !thrombosis || dice.chance(0.15)),
            ("familial thrombophilia", family_history && dice.chance(0.5)),
            ("pregnancy loss", losses >= 2),
        ];
        let comorbidities = [
            ("hypertension", dice.chance(self.age / 220.0)),
            ("diabetes", dice.chance(self.age / 700.0)),
            ("hypothyroidism", dice.chance(0.1)),
            ("autoimmune disease", dice.chance(if self.grade == Grade::Aps { 0.25 } else { 0.05 })),
        ];
        let dose = match self.drug {
            Drug::Other => None,
            Drug::VitaminKAntagonist => Some("therapeutic"),
            Drug::Direct | Drug::Heparin => Some(dice.pick(&[("therapeutic", 7), ("prophylactic", 3)])),
        };
        row.extend([
            number(self.age, 0),
            text(if self.female { "female" } else { "male" }),
            blank_at_times(number(dice.skewed(27.0, 5.5), 1), 0.08, dice),
            list(&indication),
            text(if thrombosis { "yes" } else { "no" }),
            number(self.events.into(), 0),
            thrombosis.then(|| text(dice.pick(SITES))).into(),
            thrombosis.then(|| text(self.provocation(dice))).into(),
            thrombosis.then(|| number(first_age, 0)).into(),
            blank_at_times(text(if family_history { "yes" } else { "no" }), 0.06, dice),
            self.female.then(|| number(losses.into(), 0)).into(),
            list(&comorbidities),
            text(self.drug_name),
            dose.map(text).into(),
        ]);
    }

    fn early_losses(&self, dice: &mut Dice) -> u8 {
        match self.grade {
            _ if !self.female => 0,
            Grade::Aps if self.events == 0 => dice.pick(&[(3, 3), (4, 1)]),
            _ if self.age < 20.0 => 0,
            _ => dice.pick(&[(0, 80), (1, 12), (2, 5), (3, 3)]),
        }
    }

    fn provocation(&self, dice: &mut Dice) -> &'static str {
        if self.spontaneous {
            let also_provoked = self.events > 1 && dice.chance(0.3);
            return if also_provoked { "spontaneous, immobilization" } else { "spontaneous" };
        }
        let major = match self.grade {
            Grade::RuledOut => 0.95,
            Grade::Low => 0.35,
            _ => 0.1,
        };
        if dice.chance(major) {
            return dice.pick(&[("surgery", 5), ("trauma", 2), ("surgery, immobilization", 3)]);
        }
        let hormonal = u64::from(self.female && self.age < 55.0);
        dice.pick(&[
            ("travel", 3),
            ("immobilization", 3),
            ("infection", 2),
            ("estrogen", 6 * hormonal),
            ("estrogen, travel", hormonal),
            ("pregnancy", 2 * hormonal),
        ])
    }
}
