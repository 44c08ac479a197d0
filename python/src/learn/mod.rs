//! What `hemalens.learn` calls. Tables are borrowed from NumPy in whatever layout they have.

mod arrays;
mod explain;
mod labels;
mod model;
mod register;
mod serialized;
mod steps;

pub use register::register;
