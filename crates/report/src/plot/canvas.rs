//! Shapes and text at positions in pixels, from the top left.

use std::fmt::{self, Display, Write};

use super::{Anchor, Color, Font};
use crate::escape::Escaped;

/// The width of a plot that takes half of a page or one column of a journal.
pub const NARROW: f64 = 440.0;
/// The width of a plot that takes both.
pub const WIDE: f64 = 720.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub color: Color,
    pub width: f64,
    /// An SVG dash array, or empty for a solid line.
    pub dashes: &'static str,
}

impl Stroke {
    pub const AXIS: Self = Self::solid(Color::MUTED, 1.0);
    pub const GRID: Self = Self::solid(Color::GRID, 1.0);
    /// For a line to compare with, such as chance.
    pub const REFERENCE: Self = Self { color: Color::GRAY, width: 1.2, dashes: "4 4" };

    pub const fn solid(color: Color, width: f64) -> Self {
        Self { color, width, dashes: "" }
    }

    /// The series with this index, told from the others by both color and dashes.
    pub fn series(index: usize) -> Self {
        const DASHES: [&str; 8] = ["", "7 3", "2 2.5", "9 3 2 3", "4 2", "12 4", "1.5 4", "6 2 2 2 2 2"];
        Self { color: Color::series(index), width: 2.0, dashes: DASHES[index % DASHES.len()] }
    }
}

/// As SVG attributes.
impl Display for Stroke {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stroke=\"{}\" stroke-width=\"{:.1}\"", self.color, self.width)?;
        if self.dashes.is_empty() { Ok(()) } else { write!(f, " stroke-dasharray=\"{}\"", self.dashes) }
    }
}

/// Later shapes cover earlier ones. The size is given last, once the content has decided it.
#[derive(Debug, Default)]
pub struct Canvas {
    body: String,
}

impl Canvas {
    pub fn new() -> Self {
        Self::default()
    }

    /// Joins the points in order.
    pub fn line(&mut self, points: &[(f64, f64)], stroke: Stroke) {
        self.push(format_args!("<polyline points=\"{}\" fill=\"none\" {stroke}/>", Points(points)));
    }

    pub fn polygon(&mut self, points: &[(f64, f64)], fill: Color, opacity: f64) {
        self.push(format_args!(
            "<polygon points=\"{}\" fill=\"{fill}\" fill-opacity=\"{opacity}\"/>",
            Points(points)
        ));
    }

    /// Fills an SVG path.
    pub fn path(&mut self, data: &str, fill: Color, opacity: f64) {
        self.push(format_args!("<path d=\"{}\" fill=\"{fill}\" fill-opacity=\"{opacity}\"/>", Escaped(data)));
    }

    /// A rectangle between two opposite corners.
    pub fn rect(&mut self, a: (f64, f64), b: (f64, f64), fill: Color, outline: Option<Stroke>) {
        let (x, y, width, height) = (a.0.min(b.0), a.1.min(b.1), (a.0 - b.0).abs(), (a.1 - b.1).abs());
        self.shape(
            format_args!("rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\""),
            fill,
            outline,
        );
    }

    pub fn circle(&mut self, (x, y): (f64, f64), radius: f64, fill: Color, outline: Option<Stroke>) {
        self.shape(format_args!("circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\""), fill, outline);
    }

    /// One line of text, centered vertically on the point.
    pub fn text(&mut self, at: (f64, f64), text: &str, font: Font) {
        self.lines(at, &[text], font);
    }

    /// Lines of text, as a block centered vertically on the point.
    pub fn lines(&mut self, (x, y): (f64, f64), lines: &[impl AsRef<str>], font: Font) {
        let mut attributes = format!("font-size=\"{}\" fill=\"{}\"", font.size, font.color);
        attributes += match font.anchor {
            Anchor::Start => "",
            Anchor::Middle => " text-anchor=\"middle\"",
            Anchor::End => " text-anchor=\"end\"",
        };
        if font.bold {
            attributes += " font-weight=\"bold\"";
        }
        if font.angle != 0.0 {
            attributes += &format!(" transform=\"rotate({} {x:.1} {y:.1})\"", -font.angle);
        }
        // Word processors ignore `dominant-baseline`, so the baseline is placed by hand.
        let first = y + 0.35 * font.size - (lines.len() as f64 - 1.0) * font.line_height() / 2.0;
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.as_ref().is_empty()) {
            let y = first + index as f64 * font.line_height();
            self.push(format_args!(
                "<text x=\"{x:.1}\" y=\"{y:.1}\" {attributes}>{}</text>",
                Escaped(line.as_ref())
            ));
        }
    }

    /// `description` is what a screen reader says in place of the drawing.
    pub fn finish(self, width: f64, height: f64, description: impl Into<String>) -> Svg {
        Svg { body: self.body, width: width.ceil(), height: height.ceil(), description: description.into() }
    }

    fn shape(&mut self, geometry: fmt::Arguments<'_>, fill: Color, outline: Option<Stroke>) {
        match outline {
            Some(stroke) => self.push(format_args!("<{geometry} fill=\"{fill}\" {stroke}/>")),
            None => self.push(format_args!("<{geometry} fill=\"{fill}\"/>")),
        }
    }

    fn push(&mut self, element: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.body.write_fmt(element);
    }
}

struct Points<'a>(&'a [(f64, f64)]);

impl Display for Points<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (x, y)) in self.0.iter().filter(|(x, y)| x.is_finite() && y.is_finite()).enumerate() {
            write!(f, "{}{x:.1},{y:.1}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

/// A finished drawing. Its text is both an SVG file and an element of a page.
#[derive(Clone, Debug, PartialEq)]
pub struct Svg {
    body: String,
    width: f64,
    height: f64,
    description: String,
}

impl Svg {
    /// With other words for a screen reader.
    pub fn described(self, description: String) -> Self {
        Self { description, ..self }
    }

    /// Whether it needs more than half of a page.
    pub fn is_wide(&self) -> bool {
        self.width > 1.2 * NARROW
    }
}

impl Display for Svg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { body, width, height, description } = self;
        write!(
            f,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\" stroke-linejoin=\"round\" \
             font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>{body}</svg>",
            Escaped(description)
        )
    }
}
