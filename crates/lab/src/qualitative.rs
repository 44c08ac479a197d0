//! Hemoglobins that a laboratory reports other than by amount: as a pattern such as `AS`, or by a sickle or
//! DCIP test. Only a plain negative is negative.

use hemalens_table::parse::{self, NumberStyle, WORDS, words};
use hemalens_wording::{Message, message};

use crate::Analyte::{self, HbRare, Hba, Hbc, Hbd, Hbe, Hbh, Hbs};
use crate::field::Field;
use crate::unit::Checked;
use crate::unread::{Answer, Strictness, is_alarming};
use crate::{Profile, Sample, Unusable, quoted};

/// A number from here on, under a header such as `Sickle %`, is an amount and no code.
const AMOUNT: f64 = 5.0;

/// The hemoglobins that such a cell shows. Any doubt goes to the sample.
pub(crate) fn shown(
    field: Field,
    cell: &str,
    profile: &Profile,
    sample: &mut Sample,
) -> Vec<(Analyte, Checked)> {
    if cell.is_empty() {
        return Vec::new();
    }
    let remark = |analyte, why, warning| (analyte, Checked::new(Err(why), Some(warning)));
    let (answer, text) = (Answer::of(cell, profile), || quoted(cell));
    let test = |analyte, said: Message, sample: &mut Sample| {
        let amount = NumberStyle::of([cell]).reading(cell).filter(|it| (AMOUNT..=100.0).contains(&it.value));
        match (answer, amount) {
            (_, Some(amount)) => return vec![(analyte, Checked::new(Ok(amount), None))],
            (Answer::Yes, _) => return vec![remark(analyte, Unusable::Present, said)],
            _ if words(cell).any(|word| word == "trait") && is_alarming(cell, Strictness::Words) => {
                return vec![remark(analyte, Unusable::Present, said)];
            }
            (Answer::No, _) => {}
            (Answer::Other, _) if is_plainly_normal(cell) => {}
            _ => sample.doubts.raise(message!(doubt.unclear_test, said)),
        }
        Vec::new()
    };
    let is_sickle_genotype = || matches!(parse::name_key(cell).trim_start_matches("hb"), "as" | "ss" | "sc");
    match (field, letters(cell)) {
        _ if answer == Answer::Nothing => Vec::new(),
        (Field::DcipTest, _) => test(Hbe, message!(value.dcip_test, text = text()), sample),
        (Field::SickleTest, _) if !is_sickle_genotype() => {
            test(Hbs, message!(value.sickle_test, text = text()), sample)
        }
        // It may be of any gene, as "CC" and "SEA" are. It is weighed as an unread column.
        (Field::Genotype, _) if !is_sickle_genotype() => Vec::new(),
        (_, Some(named)) => {
            // One letter alone names the variant that was found, and not all that there is.
            let lacks_hba = named.len() > 1 && !named.contains(&Hba);
            let warning = match lacks_hba {
                true => message!(value.pattern_without_hba, text = text()),
                false => message!(value.pattern_without_amounts, text = text()),
            };
            sample.has_pattern = true;
            // Listed first, HbF is the most plentiful, which is normal only in a newborn.
            if named.contains(&Analyte::Hbf)
                && named.iter().all(|it| matches!(it, Hba | Analyte::Hbf))
                && sample.reading(Analyte::Hbf).is_none()
            {
                sample.doubts.raise(message!(doubt.pattern_with_hbf, text = text()));
            }
            let abnormal = named.into_iter().filter(|analyte| !matches!(analyte, Hba | Analyte::Hbf));
            let present = abnormal.map(|analyte| remark(analyte, Unusable::Present, warning.clone()));
            present.chain(lacks_hba.then_some((Hba, Checked::ABSENT))).collect()
        }
        _ if answer == Answer::No || is_plainly_normal(cell) => {
            // A bare no may say that none was run.
            sample.has_pattern |= words(cell).any(|word| word.starts_with("norm") || word == "aa");
            Vec::new()
        }
        // With HbA, the fractions account for all the hemoglobin, and prose such as "see comment" adds nothing.
        _ if sample.measured(Hba).is_some() || answer == Answer::Awaited => {
            if answer != Answer::Other || is_alarming(cell, Strictness::Understood) {
                let said = message!(value.pattern_unread, text = text());
                sample.doubts.raise(message!(doubt.unclear_test, said));
            }
            Vec::new()
        }
        _ => vec![remark(HbRare, Unusable::Unreadable, message!(value.pattern_unread, text = text()))],
    }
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
pub(crate) fn is_plainly_normal(cell: &str) -> bool {
    if is_wild_type(cell) {
        return true;
    }
    let text = cell.to_lowercase().replace("not detected", "negative");
    let text =
        [" with ", " but ", " and ", " except "].iter().fold(text, |text, link| text.replace(link, ";"));
    let is_normal = |clause: &str| {
        words(clause).any(|word| WORDS.normal.has(&word) || word == "aa")
            && !words(clause).any(|word| word == "not")
    };
    !text.contains("no hba ")
        && !text.ends_with("no hba")
        && text.split(['.', ',', ';']).filter(|clause| words(clause).next().is_some()).all(is_normal)
        && !is_alarming(cell, Strictness::Understood)
}

/// As in `αα/αα`, `β/β` and `N/N`.
fn is_wild_type(cell: &str) -> bool {
    let is_normal =
        |allele: &str| matches!(allele.trim(), "αα" | "aa" | "β" | "βA" | "βN" | "N" | "A" | "wt" | "WT");
    cell.contains('/') && cell.split(['/', ',', ';']).all(is_normal)
}
