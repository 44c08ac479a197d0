//! Alpha carriers with one or two deleted genes, after the Shiraz cohort of 956.
//!
//! The paper gives each class's moments but only pooled correlations. Those within a class are solved
//! for: RBC, MCV and MCHC from the published spread of Hb, HCT and MCH, and the others from the pooled
//! figure less what the gap between the classes explains.

use hemalens_table::Kind::{Number, Text};
use hemalens_table::rounded;

use super::draw::{Correlated, Dice, Moments, Urn, apportion};
use super::population::{Columns, Population, Row, number, text};
use super::red_cells::RedCells;
use crate::shiraz;

pub const COLUMNS: Columns = &[
    (Text, "id sex"),
    (Number, "rbc hb hct mcv mch mchc rdw_cv hba hba2 hbf plt pdw mpv p_lcr wbc lymph_pct mxd_pct"),
    (Number, "neut_pct lymph_abs"),
    (Text, "label"),
];
pub const CLASS_SIZES: [u64; 2] = shiraz::CARRIERS;

const MALE_SHARE: f64 = 521.0 / 956.0;
const HBA2_WITH_HBF: f64 = -0.21;
// The paper's text gives no moments for these two: they are typical adult values.
const PLATELETS: Moments = Moments(255.0, 58.0);
const LYMPHOCYTES: Moments = Moments(35.0, 8.8);

struct Class {
    label: &'static str,
    red_cells: RedCells,
    hba2: Moments,
    hbf: Moments,
    pdw: Moments,
    mpv: Moments,
    p_lcr: Moments,
    wbc: Moments,
    mixed_cells: Moments,
}

pub struct Alpha {
    urn: Urn,
    classes: [Class; 2],
    /// Among PLT, PDW, MPV and P-LCR.
    platelets: Correlated<4>,
    /// Between lymphocytes and mixed cells; neutrophils are the rest.
    white_cells: Correlated<2>,
}

impl Alpha {
    pub fn new(rows: u64) -> Self {
        let [two_gene_mcv, one_gene_mcv] = shiraz::MCV.map(|(mean, sd)| Moments(mean, sd));
        let two_gene = Class {
            label: "two_gene",
            red_cells: RedCells {
                male_share: MALE_SHARE,
                rbc: Moments(6.14, 0.59),
                mcv: two_gene_mcv,
                mchc: Moments(30.77, 1.08),
                rdw: Moments(15.14, 1.16),
                correlations: Correlated::new(&[
                    0.65, 0.13, -0.29, 0.22, 0.06, 0.04, 0.0, 0.21, -0.52, -0.22,
                ]),
            },
            hba2: Moments(2.30, 0.30),
            hbf: Moments(0.41, 0.35),
            pdw: Moments(13.96, 2.47),
            mpv: Moments(10.2, 0.9),
            p_lcr: Moments(28.26, 6.75),
            wbc: Moments(6.95, 1.74),
            mixed_cells: Moments(9.13, 3.56),
        };
        let one_gene = Class {
            label: "one_gene",
            red_cells: RedCells {
                male_share: MALE_SHARE,
                rbc: Moments(5.69, 0.46),
                mcv: one_gene_mcv,
                mchc: Moments(32.89, 1.31),
                rdw: Moments(13.94, 1.01),
                correlations: Correlated::new(&[
                    0.65, 0.13, -0.29, 0.25, 0.11, 0.28, 0.0, 0.21, -0.53, -0.22,
                ]),
            },
            hba2: Moments(2.42, 0.29),
            hbf: Moments(0.13, 0.29),
            // Set a small effect below the other class, which is all that the text says of them.
            pdw: Moments(13.1, 2.2),
            mpv: Moments(9.9, 0.9),
            p_lcr: Moments(25.9, 6.5),
            wbc: Moments(7.31, 1.73),
            mixed_cells: Moments(8.14, 2.97),
        };
        Self {
            urn: Urn::new(apportion(rows, CLASS_SIZES)),
            classes: [two_gene, one_gene],
            platelets: Correlated::new(&[-0.35, -0.32, 0.8, -0.35, 0.88, 0.9]),
            white_cells: Correlated::new(&[0.29]),
        }
    }
}

impl Population for Alpha {
    fn draw(&mut self, dice: &mut Dice, row: &mut Row, _truth: &mut Row) {
        let class = &self.classes[self.urn.draw(dice)];
        class.red_cells.draw(dice, row);

        let hbf = rounded(dice.gamma(class.hbf).min(3.0), 1);
        let hbf_score = (hbf - class.hbf.0) / class.hbf.1;
        let hba2_score = HBA2_WITH_HBF * hbf_score + (1.0 - HBA2_WITH_HBF.powi(2)).sqrt() * dice.score();
        // From 3.5 the row would be a beta carrier's.
        let hba2 = rounded(class.hba2.normal(hba2_score).clamp(1.0, 3.4), 1);
        row.extend([number(100.0 - hba2 - hbf, 1), number(hba2, 1), number(hbf, 1)]);

        let [plt, pdw, mpv, p_lcr] = self.platelets.draw(dice);
        row.extend([
            number(PLATELETS.skewed(plt), 0),
            number(class.pdw.skewed(pdw).min(29.0), 1),
            number(class.mpv.skewed(mpv), 1),
            number(class.p_lcr.skewed(p_lcr), 1),
        ]);

        let wbc = rounded(class.wbc.skewed(dice.score()), 1);
        let [lymphocytes, mixed] = self.white_cells.draw(dice);
        let lymphocytes = rounded(LYMPHOCYTES.normal(lymphocytes).clamp(5.0, 65.0), 1);
        let mixed = rounded(class.mixed_cells.skewed(mixed).min(28.0), 1);
        row.extend([
            number(wbc, 1),
            number(lymphocytes, 1),
            number(mixed, 1),
            number(100.0 - lymphocytes - mixed, 1),
            number(wbc * lymphocytes / 100.0, 2),
            text(class.label),
        ]);
    }
}
