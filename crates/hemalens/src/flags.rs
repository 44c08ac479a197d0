//! Remedies in the command line's terms.

use hemalens_table::{Note, Parameter, Setting};

/// The whole sentence, with the flags that its remedies need.
pub fn worded(note: &Note) -> String {
    note.worded(|setting| Some(flag(setting)))
}

fn flag(Setting { parameter, key, value }: &Setting) -> String {
    let name = hemalens_app::name_of(*parameter).replace('_', "-");
    let key = key.as_deref().or((*parameter == Parameter::Column).then_some("FIELD"));
    let key = key.map(|key| format!("{}=", for_shell(key))).unwrap_or_default();
    let value = match (value.as_deref(), parameter) {
        (Some(""), _) if !key.is_empty() => String::new(),
        (Some(value), _) => for_shell(value),
        (None, Parameter::Dates) => "day-first or month-first".into(),
        (None, Parameter::SexCodes) => "0=female,1=male or the like".into(),
        (None, Parameter::Unit) => "UNIT".into(),
        (None, Parameter::Profile) => "FILE, which --print-profile of convert or thrombophilia starts".into(),
        (None, Parameter::Column | Parameter::Ignore | Parameter::Sheet) => "NAME".into(),
        (None, _) => return format!("--{name}"),
    };
    // Standing apart, a value that starts with a dash would be taken for a flag.
    let between =
        if key.is_empty() && value.trim_start_matches(['"', '\'']).starts_with('-') { '=' } else { ' ' };
    format!("--{name}{between}{key}{value}")
}

/// A file's own text as one word, which a shell neither expands nor runs.
fn for_shell(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./,:+".contains(c)) {
        text.to_owned()
    } else if text.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        format!("\"{text}\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_safe_to_paste() {
        let column = |header| flag(&Parameter::Column.to("").of("hba2").value(header).settings[0]);
        assert_eq!(column("A2"), "--column hba2=A2");
        assert_eq!(column(""), "--column hba2=");
        assert_eq!(column("HbA2 repeat; (%)"), r#"--column hba2="HbA2 repeat; (%)""#);
        assert_eq!(column("it's $(HbA2)"), r"--column hba2='it'\''s $(HbA2)'");
        assert_eq!(flag(&Parameter::Drop.to("").value("-x y").settings[0]), r#"--drop="-x y""#);
    }
}
