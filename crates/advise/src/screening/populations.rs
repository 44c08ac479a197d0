//! Where a count lies among carriers and non-carriers, drawn from fitted densities and no patient's row.

use std::f64::consts::TAU;

use hemalens_wording::codes;

const COVERED: f64 = 0.8;
const CORNERS: u32 = 48;

codes! {
    /// The groups of the West Bengal cohort that a report shows.
    pub enum Population in "population" {
        Normal = "normal",
        BetaCarriers = "beta_carriers",
        LowIndices = "low_indices",
    }
}

impl Population {
    /// The mean and standard deviation of MCV and of RBC, and their correlation.
    fn moments(self) -> ((f64, f64), (f64, f64), f64) {
        match self {
            Self::Normal => ((90.47, 5.55), (4.09, 0.60), -0.28),
            Self::BetaCarriers => ((67.56, 5.65), (5.09, 0.73), -0.28),
            Self::LowIndices => ((79.85, 6.59), (4.60, 0.62), -0.16),
        }
    }

    /// The MCV and RBC along the ellipse that holds most of the group.
    pub fn outline(self) -> impl Iterator<Item = (f64, f64)> {
        let (mcv, rbc, correlation) = self.moments();
        let radius = (-2.0 * (1.0 - COVERED).ln()).sqrt();
        (0..=CORNERS).map(move |corner| {
            let angle = TAU * f64::from(corner) / f64::from(CORNERS);
            let (across, up) = (angle.cos(), (angle - correlation.acos()).cos());
            (mcv.0 + radius * mcv.1 * across, rbc.0 + radius * rbc.1 * up)
        })
    }
}
