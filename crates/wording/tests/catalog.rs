use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hemalens_wording::{Message, Wording, list, message};

/// The source of every crate but this one, without spaces.
fn source(folder: &Path, all: &mut String) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("wording") {
            source(&path, all);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            all.extend(fs::read_to_string(&path).unwrap().split_whitespace());
        }
    }
}

/// The code and the names of the values, from the text after `message!(`.
fn arguments(call: &str) -> Vec<&str> {
    let (mut depth, mut start, mut in_text, mut found) = (0, 0, false, Vec::new());
    for (at, c) in call.char_indices() {
        in_text ^= c == '"';
        depth += i32::from(!in_text && "([{".contains(c)) - i32::from(!in_text && ")]}".contains(c));
        if depth < 0 || (depth == 0 && c == ',' && !in_text) {
            found.extend(call[start..at].split('=').next().filter(|name| !name.is_empty()));
            start = at + 1;
        }
        if depth < 0 {
            break;
        }
    }
    found
}

#[test]
fn every_message_in_the_source_has_words_for_exactly_its_values_and_every_code_is_used() {
    let mut all = String::new();
    source(Path::new(".."), &mut all);
    let (english, mut used) = (Wording::english(), BTreeSet::new());
    for call in all.match_indices("message!(").map(|(at, start)| arguments(&all[at + start.len()..])) {
        let code = english.codes().find(|code| call[0].split_once('.') == Some(*code));
        let (section, key) = code.unwrap_or_else(|| panic!("{} is not in the catalog", call[0]));
        let values: BTreeSet<&str> = call[1..].iter().copied().collect();
        assert_eq!(english.phrase(section, key).unwrap().placeholders(), values, "{}", call[0]);
        used.insert((section, key));
    }
    for declared in
        all.split("codes!{").skip(1).filter_map(|rest| rest.split_once("pubenum")?.1.split_once('}'))
    {
        let (section, keys) = declared.0.split_once('{').unwrap();
        let section = section.split('"').nth(1).unwrap();
        for key in keys.split("=\"").skip(1).filter_map(|rest| rest.split('"').next()) {
            let code = english.codes().find(|code| *code == (section, key));
            used.insert(code.unwrap_or_else(|| panic!("{section}.{key} is not in the catalog")));
        }
    }
    assert!(used.len() > 40);
    // The keys of these sections are computed, and their own crates test them.
    let is_computed = |section: &str| {
        all.contains(&format!("::new(\"{section}\",")) || all.contains(&format!("phrase(\"{section}\","))
    };
    let unused: Vec<_> = english
        .codes()
        .filter(|code| !used.contains(code) && !is_computed(code.0) && code.0 != "list")
        .collect();
    assert_eq!(unused, []);
}

#[test]
fn own_words_replace_the_english_ones_and_the_rest_stay() {
    let own = Wording::from_toml(include_str!("saved/wording-1.toml")).unwrap();
    let analytes = list(message!(list.and), ["mcv", "hb"].map(|key| Message::new("analyte", key)));
    let said = own.say(&message!(value.converted, analyte = analytes, unit = "{g/L}"));
    assert_eq!((own.language(), said.as_str()), ("fr", "Lu en {g/L} : VGM et Hb"));
    assert_eq!(own.say(&message!(damage.cut_off)), "it is cut off");
    Wording::from_toml(Wording::ENGLISH).unwrap();
}

#[test]
fn words_that_would_hide_something_are_refused() {
    for (file, cause) in [
        ("[damage]\ncut_off = ' '", "is empty"),
        ("[damage]\ncut_of = 'x'", "did you mean \"damage.cut_off\""),
        ("[damage]\ncut_off = '{x}'", "takes no placeholder"),
        ("[damage]\ncut_off = 3", "text in quotes"),
        ("[value]\nconverted = '{analyte} was converted'", "{analyte}, {unit}"),
        ("[value]\nconverted = '{analyte} in {unit'", "brace"),
        ("cut_off = 'x'", "outside any section"),
        ("format_version = 2\n[later]\ncode = 'x'", "upgrade"),
        ("language = '\"><'", "tag"),
    ] {
        let refusal = Wording::from_toml(file).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
