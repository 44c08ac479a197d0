//! Plots as SVG, sized and lettered for one or two columns of a journal.
//!
//! Each plot is a plain struct whose `draw` gives an [`Svg`]. Margins follow from the measured
//! labels, and long labels wrap. Colors are Okabe and Ito's, which the color-blind can tell apart, and
//! lines differ in their dashes too. A drawing uses only presentation attributes, with no style,
//! identifier or font file, so it looks the same inline, under a strict content security policy and
//! in a word processor. Diagrams of other kinds draw on the [`Canvas`] directly.

mod axis;
mod bars;
mod canvas;
mod color;
mod flow;
mod heat_map;
mod legend;
mod lines;
mod network;
mod plane;
mod ranges;
mod rows;
mod swarm;
#[cfg(test)]
mod tests;
mod text;

pub use axis::Axis;
pub use bars::{Bar, Bars};
pub use canvas::{Canvas, NARROW, Stroke, Svg, WIDE};
pub use color::Color;
pub use flow::{Flow, Stage};
pub use heat_map::{HeatMap, Shade, Shading};
pub use lines::{Lines, Mark, Series};
pub use network::Network;
pub use plane::Plane;
pub use ranges::{Range, Ranges};
pub use swarm::{Swarm, SwarmRow};
pub use text::{Anchor, Font};
