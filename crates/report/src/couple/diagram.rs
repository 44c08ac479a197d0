//! A Punnett square.

use hemalens_clinic::couple::Cross;
use hemalens_wording::{Wording, list, message};

use crate::plot::{Anchor, Canvas, Color, Font, NARROW, Stroke, Svg};

const LEFT: f64 = 96.0;
const TOP: f64 = 76.0;
const BOX: (f64, f64) = (168.0, 74.0);

pub fn draw(cross: &Cross, names: &[String; 2], words: &Wording) -> Svg {
    let mut canvas = Canvas::new();
    let (plain, strong) =
        (Font::LABEL.anchored(Anchor::Middle), Font { bold: true, anchor: Anchor::Middle, ..Font::LABEL });
    canvas.text((2.0, 10.0), &words.say(&cross.locus.message()), strong.anchored(Anchor::Start));
    canvas.lines((LEFT + BOX.0, 36.0), &plain.wrap(&names[1], 2.0 * BOX.0, 1), plain);
    canvas.lines((30.0, TOP + BOX.1), &plain.wrap(&names[0], 58.0, 3), plain);
    let mut outcomes = Vec::new();
    for (row, from_first) in cross.parents[0].iter().enumerate() {
        let top = TOP + row as f64 * BOX.1;
        canvas.text((LEFT - 28.0, top + BOX.1 / 2.0), from_first, strong);
        canvas.text((LEFT + (row as f64 + 0.5) * BOX.0, TOP - 14.0), cross.parents[1][row], strong);
        for (column, from_second) in cross.parents[1].iter().enumerate() {
            let (left, (outcome, affected)) =
                (LEFT + column as f64 * BOX.0, cross.children[row][column].clone());
            let (fill, outline) = if affected {
                (Color::VERMILION.tint(0.18), Stroke::solid(Color::VERMILION, 2.5))
            } else {
                (Color::WHITE, Stroke::AXIS)
            };
            canvas.rect(
                (left + 3.0, top + 3.0),
                (left + BOX.0 - 3.0, top + BOX.1 - 3.0),
                fill,
                Some(outline),
            );
            let middle = left + BOX.0 / 2.0;
            canvas.text((middle, top + 20.0), &format!("{from_first} / {from_second}"), strong);
            canvas.lines((middle, top + 48.0), &plain.wrap(&words.say(&outcome), BOX.0 - 14.0, 2), plain);
            outcomes.push(outcome);
        }
    }
    let description =
        words.say(&message!(counseling.diagram, genes = cross.locus, outcomes = list(", ", outcomes)));
    canvas.finish(NARROW, TOP + 2.0 * BOX.1 + 4.0, description)
}
