//! The one grower. It splits nodes depth first or, under a limit on leaves, best first. Each leaf's
//! rows end up together in a list.

mod grower;
mod harvest;
mod order;
mod shoot;
mod waves;

pub use grower::Grower;
