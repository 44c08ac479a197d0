//! Kernels, evaluated in single precision on centered and scaled points.

use serde::{Deserialize, Serialize};

use super::{KernelKind, Svm};
use crate::numeric::lanes::*;
use crate::numeric::tile::{Product, SquaredDifference, tile};
use crate::numeric::{Moments, PANEL, Points};
use crate::vectorized;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kernel {
    Linear,
    Poly { gamma: f64, coef0: f64, degree: u32 },
    Rbf { gamma: f64 },
}

impl Kernel {
    pub fn new(settings: &Svm, moments: &Moments) -> Self {
        let gamma = settings.gamma.given(moments);
        match settings.kernel {
            KernelKind::Linear => Self::Linear,
            KernelKind::Poly => Self::Poly { gamma, coef0: settings.coef0, degree: settings.degree },
            KernelKind::Rbf => Self::Rbf { gamma },
        }
    }

    /// The origin of the points. Only the polynomial machine changes if it moves.
    pub fn center(self, moments: &Moments) -> Vec<f64> {
        match self {
            Self::Poly { .. } => vec![0.0; moments.means.len()],
            _ => moments.means.clone(),
        }
    }

    /// The factor on the points that takes gamma out of the inner loop.
    pub fn scale(self) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Poly { gamma, .. } => gamma.sqrt(),
            Self::Rbf { gamma } => (gamma * std::f64::consts::LOG2_E).sqrt(),
        }
    }

    pub fn is_sound(self) -> bool {
        self.scale().is_finite()
            && !matches!(self, Self::Poly { degree, coef0, .. } if degree > 20 || !coef0.is_finite())
    }

    /// Each point of `left` against the 16 of `right`.
    #[inline(always)]
    pub fn tile<S: Simd>(self, simd: S, left: &[[f32; PANEL]], right: &[[f32; PANEL]]) -> [f32x16<S>; PANEL] {
        if let Self::Rbf { .. } = self {
            let mut values = tile::<_, _, SquaredDifference, PANEL>(simd, left, right);
            for value in &mut values {
                *value = halvings(simd, *value);
            }
            return values;
        }
        let mut values = tile::<_, _, Product, PANEL>(simd, left, right);
        if let Self::Poly { coef0, degree, .. } = self {
            let bases: [f32x16<S>; PANEL] = std::mem::replace(&mut values, [f32x16::splat(simd, 1.0); PANEL]);
            for _ in 0..degree {
                for (value, &base) in values.iter_mut().zip(&bases) {
                    *value *= base + coef0 as f32;
                }
            }
        }
        values
    }

    /// The kernel of each point of a panel with itself.
    pub fn diagonal(self, panel: &[[f32; PANEL]]) -> [f32; PANEL] {
        if let Self::Rbf { .. } = self {
            return [1.0; PANEL];
        }
        let mut squares = [0.0; PANEL];
        panel
            .iter()
            .for_each(|line| squares.iter_mut().zip(line).for_each(|(sum, value)| *sum += value * value));
        match self {
            Self::Poly { coef0, degree, .. } => {
                squares.map(|square| (square + coef0 as f32).powi(degree as i32))
            }
            _ => squares,
        }
    }

    /// Adds `Σ coefficient · kernel(center, target)` for the 16 targets of a panel to each entry of
    /// `sums`. `coefficients` has one run per entry, padded with zeros to whole panels.
    pub fn expand(
        self,
        centers: &Points,
        coefficients: &[f32],
        targets: &[[f32; PANEL]],
        sums: &mut [[f64; PANEL]],
    ) {
        vectorized!(simd => {
            for panel in 0..centers.panels() {
                let values = self.tile(simd, centers.panel(panel), targets);
                for (output, sums) in sums.iter_mut().enumerate() {
                    let coefficients: &[f32; PANEL] = &lines(coefficients)[output * centers.panels() + panel];
                    let mut parts = [f32x16::splat(simd, 0.0); 4];
                    for center in 0..PANEL {
                        parts[center % 4] = values[center].mul_add(coefficients[center], parts[center % 4]);
                    }
                    let sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
                    // Terms of both signs cancel, so the long sum needs double precision.
                    let (low, high) = sum.widen();
                    for (line, &part) in lines_mut(sums).iter_mut().zip(&[low, high]) {
                        (part + doubles(simd, line)).store_array(line);
                    }
                }
            }
        })
    }

    /// The rough cost in cycles of all kernel values between two sets of points.
    pub fn cycles(left: usize, right: usize, width: usize) -> usize {
        left * right / 28 * (width + 12)
    }
}
