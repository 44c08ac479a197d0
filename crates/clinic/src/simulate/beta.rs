//! Beta carriers and non-carriers, with the columns and class sizes of the Punjab cohort of 5,066.
//!
//! That cohort's moments are not published. These are summary statistics of A. Ghosh's "HPLC-Based
//! Thalassemia Screening Data" (West Bengal, Kaggle 2025, CC BY-SA 4.0). Its non-carriers are drawn as two
//! groups, since the microcytic ones are those that a model mistakes for carriers.

use hemalens_table::Kind::{Number, Text};

use super::draw::{Correlated, Dice, Moments, Urn, apportion};
use super::population::{Columns, Population, Row, number, text};
use super::red_cells::RedCells;

pub const COLUMNS: Columns = &[
    (Text, "id"),
    (Number, "age_years"),
    (Text, "sex"),
    (Number, "rbc hb hct mcv mch mchc rdw_cv plt wbc"),
    (Text, "label"),
];
pub const CLASS_SIZES: [u64; 2] = [2015, 3051];

const MALE_SHARE: f64 = 0.3;
const MICROCYTIC_SHARE: f64 = 0.12;

pub struct Beta {
    urn: Urn,
    carriers: RedCells,
    normocytic: RedCells,
    microcytic: RedCells,
}

impl Beta {
    pub fn new(rows: u64) -> Self {
        Self {
            urn: Urn::new(apportion(rows, CLASS_SIZES)),
            carriers: RedCells {
                male_share: MALE_SHARE,
                rbc: Moments(5.07, 0.75),
                mcv: Moments(67.97, 5.64),
                mchc: Moments(30.35, 2.21),
                rdw: Moments(16.51, 1.85),
                correlations: Correlated::new(&[
                    0.31, 0.06, -0.29, 0.11, -0.12, -0.04, -0.12, -0.1, -0.32, 0.11,
                ]),
            },
            normocytic: RedCells {
                male_share: MALE_SHARE,
                rbc: Moments(4.2, 0.62),
                mcv: Moments(88.59, 6.0),
                mchc: Moments(32.52, 2.47),
                rdw: Moments(14.08, 1.68),
                correlations: Correlated::new(&[
                    0.35, -0.05, -0.37, 0.11, -0.3, -0.04, -0.08, -0.15, -0.13, 0.0,
                ]),
            },
            microcytic: RedCells {
                male_share: MALE_SHARE,
                rbc: Moments(4.69, 0.67),
                mcv: Moments(72.95, 4.24),
                mchc: Moments(30.79, 2.66),
                rdw: Moments(16.19, 2.66),
                correlations: Correlated::new(&[
                    0.19, 0.05, -0.13, 0.12, -0.11, 0.31, -0.07, -0.27, -0.41, -0.33,
                ]),
            },
        }
    }
}

impl Population for Beta {
    fn draw(&mut self, dice: &mut Dice, row: &mut Row, _truth: &mut Row) {
        let (label, red_cells) = match self.urn.draw(dice) {
            0 => ("carrier", &self.carriers),
            _ if dice.chance(MICROCYTIC_SHARE) => ("non_carrier", &self.microcytic),
            _ => ("non_carrier", &self.normocytic),
        };
        row.push(number(dice.skewed(21.7, 7.7), 0));
        red_cells.draw(dice, row);
        // Typical values, the same in both classes: the source has neither count.
        row.extend([number(dice.skewed(270.0, 70.0), 0), number(dice.skewed(7.6, 2.0), 1), text(label)]);
    }
}
