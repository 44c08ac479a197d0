//! The twenty-six laboratory features, each left blank at times, as tests that were not ordered.

use super::history::{Drug, Grade, History};
use crate::simulate::draw::Dice;
use crate::simulate::population::{Row, blank_at_times, number, text};

#[derive(Clone, Copy, PartialEq)]
enum Defect {
    None,
    Leiden,
    Prothrombin,
    LeidenHomozygous,
    LeidenAndProthrombin,
    Antithrombin,
    ProteinC,
    ProteinS,
}

pub fn draw(grade: Grade, history: &History, dice: &mut Dice, row: &mut Row) {
    let defect = defect(grade, history, dice);
    let aps = grade == Grade::Aps;
    let inr = match history.drug {
        Drug::VitaminKAntagonist => dice.skewed(1.3, 0.2),
        _ => dice.skewed(1.02, 0.07),
    };
    let basics = [
        number(dice.skewed(if aps { 215.0 } else { 260.0 }, 65.0), 0),
        number(inr * dice.normal(11.5, 0.3), 1),
        number(inr, 2),
        number(dice.skewed(if aps { 35.0 } else { 29.0 }, 4.5), 1),
        number(dice.skewed(3.2, 0.7), 2),
        number(dice.skewed(if history.events > 0 { 145.0 } else { 120.0 }, 40.0), 0),
    ];
    row.extend(basics.map(|cell| blank_at_times(cell, 0.03, dice)));
    hereditary(defect, history, dice, row);
    antibodies(aps, dice, row);
    let treated = history.drug != Drug::Other;
    let markers = [
        number(dice.skewed(if treated { 140.0 } else { 200.0 }, 80.0), 0),
        number(dice.skewed(if treated { 0.32 } else { 0.45 }, 0.3), 2),
        (history.drug == Drug::Direct).then(|| number(dice.skewed(30.0, 20.0), 0)).into(),
        (history.drug == Drug::Heparin).then(|| number(dice.skewed(0.15, 0.1), 2)).into(),
    ];
    row.extend(markers.map(|cell| blank_at_times(cell, 0.15, dice)));
}

fn defect(grade: Grade, history: &History, dice: &mut Dice) -> Defect {
    use Defect::*;
    dice.pick(match grade {
        Grade::RuledOut => &[(None, 1)],
        Grade::Low if history.events == 0 => &[(None, 8), (Leiden, 64), (Prothrombin, 24), (ProteinS, 4)],
        Grade::Low => &[(None, 78), (Leiden, 15), (Prothrombin, 7)],
        Grade::Intermediate if history.spontaneous || history.events > 1 => {
            &[(None, 68), (Leiden, 22), (Prothrombin, 8), (ProteinS, 2)]
        }
        Grade::Intermediate => &[(None, 15), (Leiden, 58), (Prothrombin, 22), (ProteinC, 2), (ProteinS, 3)],
        Grade::High => &[
            (None, 10),
            (LeidenHomozygous, 22),
            (LeidenAndProthrombin, 22),
            (Antithrombin, 26),
            (ProteinC, 10),
            (ProteinS, 10),
        ],
        Grade::Aps => &[(None, 90), (Leiden, 7), (Prothrombin, 3)],
    })
}

fn hereditary(defect: Defect, history: &History, dice: &mut Dice, row: &mut Row) {
    let mut level = |deficiency: Defect, normal_mean: f64, normal_sd: f64| {
        if defect == deficiency {
            dice.skewed(normal_mean / 2.0, 9.0)
        } else {
            dice.skewed(normal_mean, normal_sd)
        }
    };
    let antithrombin = level(Defect::Antithrombin, 104.0, 10.0);
    let protein_c = level(Defect::ProteinC, 112.0, 20.0);
    let protein_s = level(Defect::ProteinS, if history.female { 88.0 } else { 106.0 }, 17.0);
    let (leiden, apc_ratio) = match defect {
        Defect::Leiden | Defect::LeidenAndProthrombin => ("heterozygous", dice.normal(1.65, 0.12)),
        Defect::LeidenHomozygous => ("homozygous", dice.normal(1.2, 0.05)),
        _ => ("normal", dice.skewed(2.9, 0.35)),
    };
    let prothrombin = matches!(defect, Defect::Prothrombin | Defect::LeidenAndProthrombin);
    let genotype = |present: bool| text(if present { "heterozygous" } else { "normal" });
    let results = [
        (number(antithrombin + dice.normal(0.0, 3.0), 0), 0.08),
        (number(antithrombin + dice.normal(0.0, 3.0), 0), 0.35),
        (number(protein_c, 0), 0.05),
        (number(protein_s, 0), 0.05),
        (number(apc_ratio, 2), 0.06),
        (text(leiden), 0.1),
        (genotype(dice.chance(0.1)), 0.45),
        (genotype(prothrombin), 0.04),
    ];
    row.extend(results.map(|(cell, missing)| blank_at_times(cell, missing, dice)));
}

/// The aPL index counts the positive tests among lupus anticoagulant, aCL and anti-β2GP1.
fn antibodies(aps: bool, dice: &mut Dice, row: &mut Row) {
    let positive = if aps {
        [dice.chance(0.62), dice.chance(0.66), dice.chance(0.55)]
    } else {
        // Passing antibodies, as after an infection.
        [dice.chance(0.035), dice.chance(0.035), dice.chance(0.02)]
    };
    let lupus_tested = !dice.chance(0.08);
    row.push(lupus_tested.then(|| text(if positive[0] { "positive" } else { "negative" })).into());
    for raised in [positive[1], positive[2], aps && dice.chance(0.5)] {
        let igg_raised = raised && dice.chance(if aps { 0.8 } else { 0.3 });
        let igm_raised = raised && (!igg_raised || dice.chance(0.2));
        for raised in [igg_raised, igm_raised] {
            let titer = match (raised, aps) {
                (true, true) => dice.between(42.0, 160.0),
                (true, false) => dice.between(42.0, 70.0),
                (false, true) => dice.skewed(10.0, 9.0).min(39.0),
                (false, false) => dice.skewed(4.0, 4.0).min(39.0),
            };
            row.push(number(titer, 1));
        }
    }
    if dice.chance(0.4) {
        // The last two, anti-PS/PT, are ordered together or not at all.
        row.iter_mut().rev().take(2).for_each(|cell| *cell = None::<f64>.into());
    }
    let index = u8::from(positive[0] && lupus_tested) + u8::from(positive[1]) + u8::from(positive[2]);
    row.push(number(index.into(), 0));
}
