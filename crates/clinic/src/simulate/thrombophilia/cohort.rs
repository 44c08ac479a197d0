//! The cohort's columns, and each patient's recorded and true diagnosis.

use hemalens_table::Kind::{Flag, Number, Text};

use super::history::{Grade, History};
use super::laboratory;
use crate::simulate::draw::{Dice, Urn, apportion};
use crate::simulate::population::{Columns, Population, Row, text};

pub const COLUMNS: Columns = &[
    (Text, "id"),
    (Number, "age_years"),
    (Text, "sex"),
    (Number, "bmi"),
    (Text, "indication vte"),
    (Number, "thrombotic_events"),
    (Text, "localization risk_classification"),
    (Number, "age_first_thrombosis"),
    (Text, "family_history"),
    (Number, "early_losses"),
    (Text, "comorbidities anticoagulant dose"),
    (Number, "plt pt inr aptt fibrinogen factor_viii antithrombin_xa antithrombin_iia protein_c"),
    (Number, "free_protein_s apc_ratio"),
    (Text, "factor_v_leiden hr2_haplotype f2_g20210a lupus_anticoagulant"),
    (Number, "acl_igg acl_igm b2gp1_igg b2gp1_igm apspt_igg apspt_igm apl_index fragment_1_2"),
    (Number, "d_dimer doac_level lmwh_level"),
    (Text, "diagnosis treatment"),
];
pub const TRUTH_COLUMNS: Columns = &[(Text, "id recorded_diagnosis true_diagnosis"), (Flag, "wrong")];
pub const CLASS_SIZES: [u64; 5] = [113, 105, 228, 20, 30];

/// How often each recorded diagnosis (row) was another (column) when the paper's authors looked again.
const ERRORS: [[u64; 5]; 5] =
    [[0, 2, 1, 0, 1], [4, 0, 15, 2, 1], [0, 4, 0, 0, 6], [0, 0, 1, 0, 1], [0, 1, 0, 0, 0]];

const GRADES: [(Grade, &str); 5] = [
    (Grade::RuledOut, "D0"),
    (Grade::Low, "D1"),
    (Grade::Intermediate, "D2"),
    (Grade::High, "D3"),
    (Grade::Aps, "D4"),
];

pub struct Thrombophilia {
    /// One count for each pair of recorded and true diagnosis.
    urn: Urn,
}

impl Thrombophilia {
    pub fn new(rows: u64, wrong_share: f64) -> Self {
        let wrong_rows = (rows as f64 * wrong_share).round() as u64;
        let wrong = apportion(wrong_rows, ERRORS.map(|errors| errors.iter().sum()));
        let mut counts = Vec::new();
        for (recorded, size) in apportion(rows, CLASS_SIZES).into_iter().enumerate() {
            let wrong = wrong[recorded].min(size);
            let mut by_truth = apportion(wrong, ERRORS[recorded]);
            by_truth[recorded] = size - wrong;
            counts.extend(by_truth);
        }
        Self { urn: Urn::new(counts) }
    }
}

impl Population for Thrombophilia {
    fn draw(&mut self, dice: &mut Dice, row: &mut Row, truth: &mut Row) {
        let pair = self.urn.draw(dice);
        let (recorded, recorded_label) = GRADES[pair / GRADES.len()];
        let (grade, true_label) = GRADES[pair % GRADES.len()];
        let history = History::draw(grade, dice);
        history.write(dice, row);
        laboratory::draw(grade, &history, dice, row);
        row.extend([text(recorded_label), text(treatment(recorded, &history, dice))]);
        truth.extend([text(recorded_label), text(true_label), (recorded != grade).into()]);
    }
}

fn treatment(recorded: Grade, history: &History, dice: &mut Dice) -> &'static str {
    dice.pick(match recorded {
        Grade::RuledOut => &[("T0", 97), ("T1", 3)],
        Grade::Low => &[("T1", 97), ("T2", 3)],
        Grade::Intermediate if history.spontaneous => &[("T2", 18), ("T3", 82)],
        Grade::Intermediate => &[("T2", 75), ("T3", 25)],
        Grade::High => &[("T3", 20), ("T4", 80)],
        Grade::Aps => &[("T4", 30), ("T5", 70)],
    })
}
