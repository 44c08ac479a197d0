//! Sex and the red cell indices. RBC, MCV and MCHC are drawn; Hb, HCT and MCH follow from the identities.

use hemalens_table::rounded;

use super::draw::{Correlated, Dice, Moments};
use super::population::{Row, number, text};

pub struct RedCells {
    pub male_share: f64,
    pub rbc: Moments,
    pub mcv: Moments,
    pub mchc: Moments,
    pub rdw: Moments,
    /// Among being male, RBC, MCV, MCHC and RDW.
    pub correlations: Correlated<5>,
}

impl RedCells {
    /// Appends sex, RBC, Hb, HCT, MCV, MCH, MCHC and RDW.
    pub fn draw(&self, dice: &mut Dice, row: &mut Row) {
        let share = self.male_share;
        let male = dice.chance(share);
        let sex_score = (f64::from(male) - share) / (share * (1.0 - share)).sqrt();
        let [_, rbc, mcv, mchc, rdw] = self.correlations.given_first(sex_score, dice);
        let rbc = rounded(self.rbc.normal(rbc), 2);
        let mcv = rounded(self.mcv.normal(mcv), 1);
        let mchc = rounded(self.mchc.normal(mchc), 1);
        let hct = rbc * mcv / 10.0;
        row.extend([
            text(if male { "male" } else { "female" }),
            number(rbc, 2),
            number(hct * mchc / 100.0, 1),
            number(hct, 1),
            number(mcv, 1),
            number(mcv * mchc / 100.0, 1),
            number(mchc, 1),
            number(self.rdw.skewed(rdw), 1),
        ]);
    }
}
