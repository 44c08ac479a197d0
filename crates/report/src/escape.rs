//! Text that cannot become markup.

use std::fmt;

/// Text as HTML or SVG content, or as a quoted attribute.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_markup = |c| matches!(c, '"' | '&' | '\'' | '<' | '>');
        // XML has no way to write these characters, and one of them would spoil a saved figure.
        let is_forbidden = |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
        let mut written = 0;
        for (at, c) in self.0.char_indices().filter(|&(_, c)| is_markup(c) || is_forbidden(c)) {
            f.write_str(&self.0[written..at])?;
            if is_markup(c) { write!(f, "&#{};", u32::from(c)) } else { f.write_str(" ") }?;
            written = at + c.len_utf8();
        }
        f.write_str(&self.0[written..])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_becomes_entities_and_what_xml_forbids_a_space() {
        let escaped = super::Escaped("<β a='1'>\"&\u{ffff}\u{1}é\n").to_string();
        assert_eq!(escaped, "&#60;β a=&#39;1&#39;&#62;&#34;&#38;  é\n");
    }
}
