//! Which of the tests that no rule reads may yet bear on a patient's result.

use hemalens_table::Cell;
use hemalens_table::parse::{NumberStyle, is_number};
use hemalens_wording::{Message, message};

use crate::hemostasis::{Kinship, Test, Topic, is_not_done};
use crate::{Flag, quoted};

/// The warning about one that keeps its patient from being cleared. `is_beside_results` says that it was ordered
/// with tests that are read.
pub(super) fn doubt(
    test: &Test,
    cell: &Cell<'_>,
    flag: Option<Flag>,
    is_beside_results: bool,
) -> Option<Message> {
    let text = cell.text();
    if is_not_done(&text) {
        return None;
    } else if names_drug(&test.name, cell) {
        return Some(message!(
            thrombophilia_reading.unread_drug,
            name = quoted(&test.name),
            text = quoted(&text)
        ));
    }
    let says = Topic::LupusAnticoagulant.question().choice(&text).filter(|_| !is_number(cell));
    let is_abnormal = flag.is_some() || says.is_some_and(|choice| choice != "negative");
    let is_amount = NumberStyle::POINT.reading(cell).is_some() || is_number(cell);
    // A line of interpretation names its test in its words.
    let is_in_doubt = match test.kinship.max(Kinship::of(&text)) {
        Kinship::Alike => is_abnormal || (says.is_none() && !cell.is_missing()),
        Kinship::Beside => is_abnormal || (says.is_none() && !cell.is_missing() && !is_amount),
        Kinship::None => is_abnormal && is_beside_results,
    };
    is_in_doubt
        .then(|| message!(thrombophilia_reading.unread_test, name = quoted(&test.name), text = quoted(&text)))
}

/// Whether a cell names an anticoagulant, or does not deny the one that its column or test is named for.
pub(super) fn names_drug(name: &str, cell: &Cell<'_>) -> bool {
    let (drugs, text) = (Topic::Anticoagulant.question(), cell.text());
    let names_one = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
        words.any(|word| drugs.choice(word).is_some_and(|class| class != "none"))
    };
    !cell.is_missing() && (names_one(&text) || (names_one(name) && drugs.choice(&text) != Some("none")))
}
