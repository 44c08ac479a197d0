//! A recurrent layer's shape and first weights.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// Weighted sums in a unit. LSTM: input, forget, candidate, output. GRU: reset, update, and the
/// candidate's two halves, from the inputs and from the state, which the reset gate keeps apart.
pub(crate) const GATES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Lstm,
    Gru,
}

/// Takes (inputs × steps) × rows and weights of units × (sources × gates); gives the last state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recurrent {
    pub cell: Cell,
    pub inputs: usize,
    pub units: usize,
    pub steps: usize,
}

impl Recurrent {
    /// What a gate sums: the step's inputs, the previous state, and a constant one.
    pub fn sources(self) -> usize {
        self.inputs + self.units + 1
    }

    fn source_and_gate(self, weight: usize) -> (usize, usize) {
        (weight / GATES % self.sources(), weight % GATES)
    }

    /// Weights that start and stay at zero, so that a GRU can share the LSTM's layout.
    pub(super) fn is_absent(self, weight: usize) -> bool {
        let (source, gate) = self.source_and_gate(weight);
        let from_state = (self.inputs..self.inputs + self.units).contains(&source);
        self.cell == Cell::Gru && (gate == 2 && from_state || gate == 3 && source < self.inputs)
    }

    pub fn initial(self, rng: &mut ChaCha8Rng) -> Vec<f32> {
        let draw = |weight| {
            let (source, gate) = self.source_and_gate(weight);
            let fan_in = if source < self.inputs { self.inputs } else { self.units };
            if source == self.sources() - 1 {
                // Units start with memories from short to long, so that together they tell the
                // features' places apart and the first do not fade before the last.
                let place = (weight / (GATES * self.sources())) as f32 + 0.5;
                if gate == 1 { (2.0 * self.steps as f32 * place / self.units as f32).ln() } else { 0.0 }
            } else if self.is_absent(weight) {
                0.0
            } else {
                rng.random_range(-1.0..1.0) / (fan_in as f32).sqrt()
            }
        };
        (0..self.units * self.sources() * GATES).map(draw).collect()
    }
}
