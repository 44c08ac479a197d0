//! Hemoglobins that a laboratory reports other than by amount: as a pattern such as `AS`, or by a sickle or
//! DCIP test. To pass over one would call a carrier normal.

use hemalens_table::parse::{self, NumberStyle, Value, WORDS, words};
use hemalens_wording::{Message, message};

use crate::Analyte::{self, HbRare, Hba, Hbc, Hbd, Hbe, Hbh, Hbs};
use crate::field::Field;
use crate::unit::Checked;
use crate::{Bound, Unusable, quoted};

/// What such a cell shows. With `has_hba`, the fractions account for all the hemoglobin, and prose adds nothing.
pub(crate) fn shown(field: Field, cell: &str, has_hba: bool) -> Vec<(Analyte, Checked)> {
    if cell.is_empty() {
        return Vec::new();
    }
    let remark = |analyte, why, warning| (analyte, Checked { outcome: Err(why), warning: Some(warning) });
    let text = || quoted(cell);
    let test = |analyte, warning: Message| {
        is_positive(cell).then(|| remark(analyte, Unusable::Present, warning)).into_iter().collect()
    };
    let says_nothing = matches!(
        NumberStyle::POINT.value(cell),
        Value::Missing | Value::Absent | Value::Unusable(Unusable::NoResult)
    );
    let is_sickle_genotype = || matches!(parse::name_key(cell).trim_start_matches("hb"), "as" | "ss" | "sc");
    match (field, letters(cell)) {
        _ if says_nothing => Vec::new(),
        (Field::DcipTest, _) => test(Hbe, message!(value.dcip_test, text = text())),
        (Field::SickleTest, _) if !is_sickle_genotype() => {
            test(Hbs, message!(value.sickle_test, text = text()))
        }
        // It may be of any gene, as "CC" and "SEA" are.
        (Field::Genotype, _) if !is_sickle_genotype() => Vec::new(),
        (_, Some(named)) => {
            // One letter alone names the variant that was found, and not all that there is.
            let lacks_hba = named.len() > 1 && !named.contains(&Hba);
            let warning = match lacks_hba {
                true => message!(value.pattern_without_hba, text = text()),
                false => message!(value.pattern_without_amounts, text = text()),
            };
            let abnormal = named.into_iter().filter(|analyte| !matches!(analyte, Hba | Analyte::Hbf));
            let present = abnormal.map(|analyte| remark(analyte, Unusable::Present, warning.clone()));
            present
                .chain(lacks_hba.then(|| (Hba, Checked { outcome: Ok(0.0.into()), warning: None })))
                .collect()
        }
        _ if has_hba || is_plainly_normal(cell) => Vec::new(),
        _ => {
            let warning = message!(value.pattern_unread, text = text());
            vec![remark(HbRare, Unusable::Unreadable, warning)]
        }
    }
}

/// Whether a cell of unknown meaning would matter if it were this analyte.
pub(crate) fn could_show(analyte: Analyte, cell: &str) -> bool {
    match NumberStyle::POINT.value(cell.replace(',', ".")) {
        Value::Number(reading, _) => {
            reading.value > 0.0
                && reading.bound != Bound::Below
                && analyte.possible().contains(&reading.value)
        }
        value => analyte.panel() == crate::Panel::Fraction && value == Value::Unusable(Unusable::Present),
    }
}

/// As in `positive`, `+ve`, `1` or `Positive (weak)`.
fn is_positive(cell: &str) -> bool {
    let first_word = cell.split([' ', '(', ',']).next().unwrap_or(cell);
    cell.starts_with('+')
        || parse::yes_no(cell) == Some(true)
        || NumberStyle::POINT.value(first_word) == Value::Unusable(Unusable::Present)
        || words(cell).any(|word| word == "positive" || word == "trait")
}

/// The hemoglobins of a pattern such as `AS`, `HbA/E` or `CSA2ABart'sH`.
fn letters(cell: &str) -> Option<Vec<Analyte>> {
    let letters = cell.to_lowercase().replace("hb", "").replace("bart's", "b").replace("barts", "b");
    // Hemoglobins are listed from the slowest, so a leading CS is Constant Spring.
    let (spring, letters) = match letters.strip_prefix("cs").filter(|rest| rest.contains(['a', 'e'])) {
        Some(rest) => (Some(Some(HbRare)), rest.replace("a2", "")),
        None => (None, letters.replace("a2", "")),
    };
    let named = letters.chars().filter(|c| c.is_alphanumeric()).map(|letter| match letter {
        'a' => Some(Hba),
        'f' => Some(Analyte::Hbf),
        's' => Some(Hbs),
        'c' => Some(Hbc),
        'd' => Some(Hbd),
        'e' => Some(Hbe),
        'h' => Some(Hbh),
        'b' if cell.to_lowercase().contains("bart") => Some(Analyte::HbBarts),
        _ => None,
    });
    // HbF alone is beta thalassemia major, which a person should see.
    spring
        .into_iter()
        .chain(named)
        .collect::<Option<Vec<_>>>()
        .filter(|named| named.iter().any(|analyte| *analyte != Analyte::Hbf))
}

/// Whether every clause says that all is normal, or that something abnormal is absent.
fn is_plainly_normal(cell: &str) -> bool {
    let text = cell.to_lowercase().replace("not detected", "negative");
    let text =
        [" with ", " but ", " and ", " except "].iter().fold(text, |text, link| text.replace(link, ";"));
    let is_normal = |clause: &str| {
        words(clause).any(|word| WORDS.normal.has(&word)) && !words(clause).any(|word| word == "not")
    };
    !text.contains("no hba ")
        && !text.ends_with("no hba")
        && text.split(['.', ',', ';']).filter(|clause| words(clause).next().is_some()).all(is_normal)
}
