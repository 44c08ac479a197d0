//! LSTM and GRU layers, each as one fused candle operation over the whole sequence.
//!
//! Built from candle's elementary operations, a layer this narrow spends its time allocating and
//! in scalar exponentials. The fused form is tested against that one, values and gradients alike.

mod kernel;
mod layer;
mod operation;
#[cfg(test)]
mod tests;

pub(crate) use layer::{Cell, GATES, Recurrent};
