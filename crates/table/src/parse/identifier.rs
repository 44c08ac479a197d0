//! Cells that name a person or a sample.

use std::borrow::Cow;

use super::words::{WORDS, is_missing, name_key};

/// Whether text can tell one person or sample from another, as a placeholder or a rounded number cannot.
#[inline]
pub fn is_identifier(text: &str) -> bool {
    match text.as_bytes() {
        [b'1'..=b'9', rest @ ..] if rest.len() < 4 && !rest.contains(&b'+') => true,
        [b'A'..=b'Z' | b'a'..=b'z', .., b'1'..=b'9'] => true,
        _ => !is_placeholder(id_key(text)) && !is_rounded_id(text),
    }
}

fn is_placeholder(text: &str) -> bool {
    // Shorter runs of one digit come up in any list that is numbered in order.
    const RUN: usize = 7;
    let mut signs = text.bytes().filter(|byte| !b"-_./ \"?*#".contains(byte));
    let Some(first) = signs.next() else { return true };
    let repeats = signs.try_fold(1, |count, byte| (byte == first).then_some(count + 1));
    match (first, repeats) {
        (b'0', Some(_)) | (b'1'..=b'9', Some(RUN..)) | (b'x' | b'X' | b'z' | b'Z', Some(3..)) => true,
        (b'1' | b'9', Some(_)) => text.starts_with('-'),
        _ if text.bytes().any(|byte| matches!(byte, b'1'..=b'9')) => false,
        _ => {
            let lists =
                [&WORDS.unknown, &WORDS.not_done, &WORDS.skipped, &WORDS.pending, &WORDS.placeholders];
            is_missing(text) || (text.len() > 2 && lists.iter().any(|words| words.has(text)))
        }
    }
}

/// Whether a spreadsheet took it for a number and dropped digits: as in `2.60302E+11`, or past the fifteenth.
fn is_rounded_id(text: &str) -> bool {
    let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match text.split_once(['+']) {
        Some((before, power)) => {
            let digits = before.strip_suffix(['e', 'E']).map(|digits| digits.replacen([',', '.'], "", 1));
            are_digits(power) && digits.is_some_and(|digits| are_digits(&digits))
        }
        None => text.len() >= 18 && are_digits(text) && text[15..].bytes().all(|byte| byte == b'0'),
    }
}

/// What an id is compared by. A column of whole numbers with a gap is often saved as `101.0`.
#[inline]
pub fn id_key(text: &str) -> &str {
    let whole = text.strip_suffix('0').and_then(|text| text.trim_end_matches('0').strip_suffix(['.', ',']));
    let is_number = |whole: &&str| !whole.is_empty() && whole.bytes().all(|byte| byte.is_ascii_digit());
    // Three zeros may be thousands.
    whole.filter(is_number).filter(|whole| text.len() - whole.len() <= 3).unwrap_or(text)
}

/// The same for ids that differ only in letter case, punctuation or leading zeros.
pub fn rough_id(text: &str) -> Cow<'_, str> {
    let key = id_key(text);
    match key.bytes().all(|byte| byte.is_ascii_digit()) {
        true => key.trim_start_matches('0').into(),
        false => name_key(key).trim_start_matches('0').to_owned().into(),
    }
}

/// The six digits that a spreadsheet shows of a long number, whether or not it has been through one.
pub fn rounded_id(text: &str) -> Option<String> {
    let is_long = text.len() >= 12 && text.bytes().all(|byte| byte.is_ascii_digit());
    let number = (is_long || is_rounded_id(text)).then(|| text.replace(',', ".").parse::<f64>());
    Some(format!("{:.5e}", number?.ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_and_rounded_numbers_identify_nobody() {
        let none = "|0|0000|0.0|99999999|99999999.0|111-11-1111|-1|-99|TBC|t.b.a.|pending|XXXX|???|unknown|N/A|\
                    2.60302E+11|2,6E+11|1e+16|110105199003071000";
        none.split('|').for_each(|text| assert!(!is_identifier(text), "{text}"));
        let some = "1|9999|111111|12345678|0071|A|P-1|Ann|1E5|24E11|101.0|A+1|260302000000|李";
        some.split('|').for_each(|text| assert!(is_identifier(text), "{text}"));
    }

    #[test]
    fn only_a_whole_number_loses_its_decimals() {
        assert_eq!(
            ["101.0", "101,00", "100", "24.10", "1.000", "A1.0"].map(id_key),
            ["101", "101", "100", "24.10", "1.000", "A1.0"]
        );
        assert_eq!([rough_id("0071"), rough_id("ab-12")], [rough_id("71.0"), rough_id("AB12")]);
        assert_eq!(rounded_id("260302417755"), rounded_id("2,60302E+11"));
        assert_eq!(rounded_id("26030241"), None);
    }
}
