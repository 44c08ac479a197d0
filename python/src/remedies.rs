//! Remedies in Python's terms.

use hemalens_app::{items_of, name_of};
use hemalens_table::{Note, Parameter};
use pyo3::prelude::*;
use serde_json::json;

#[derive(IntoPyObject)]
pub struct Worded {
    pub message: String,
    pub remedies: Vec<Remedy>,
}

#[derive(IntoPyObject)]
pub struct Remedy {
    advice: String,
    settings: Vec<Setting>,
}

/// Passed as `parameter=value` or, with a key, as `parameter={key: value}`.
#[derive(IntoPyObject)]
struct Setting {
    parameter: String,
    key: Option<String>,
    value: Option<Value>,
}

#[derive(IntoPyObject)]
enum Value {
    Count(u64),
    Text(String),
    List(Vec<String>),
}

impl From<&hemalens_table::Setting> for Setting {
    fn from(setting: &hemalens_table::Setting) -> Self {
        let parameter = match setting.parameter {
            Parameter::Column => "columns".into(),
            Parameter::Unit => "units".into(),
            other => name_of(other),
        };
        let single = |text: String| match (setting.parameter, text.parse()) {
            (Parameter::Folds, Ok(count)) => Value::Count(count),
            _ => Value::Text(text),
        };
        let list = items_of(setting).map(|items| Value::List(items.map(String::from).collect()));
        Self {
            parameter,
            key: setting.key.clone(),
            value: list.or_else(|| setting.value.clone().map(single)),
        }
    }
}

impl From<&Note> for Worded {
    fn from(note: &Note) -> Self {
        let remedy = |remedy: &hemalens_table::Remedy| Remedy {
            advice: remedy.advice.clone(),
            settings: remedy.settings.iter().map(Setting::from).collect(),
        };
        Self {
            message: note.worded(|setting| Some(argument(setting))),
            remedies: note.remedies.iter().map(remedy).collect(),
        }
    }
}

/// JSON's strings and lists are Python's too.
fn argument(setting: &hemalens_table::Setting) -> String {
    let Setting { parameter, key, value } = setting.into();
    let value = match (value, setting.parameter) {
        (Some(Value::Count(count)), _) => count.to_string(),
        (Some(Value::Text(text)), _) => json!(text).to_string(),
        (Some(Value::List(items)), _) => json!(items).to_string(),
        (None, Parameter::Dates) => r#""day-first" or "month-first""#.into(),
        (None, Parameter::SexCodes) => r#"{0: "female", 1: "male"} or the like"#.into(),
        (None, Parameter::Unit) => r#""UNIT""#.into(),
        (None, Parameter::Profile) => r#""FILE", which draft_profile() starts"#.into(),
        (None, Parameter::Column | Parameter::Ignore | Parameter::Sheet) => r#""NAME""#.into(),
        (None, _) => String::new(),
    };
    match key.or_else(|| (setting.parameter == Parameter::Column).then(|| "FIELD".into())) {
        Some(key) => format!("{parameter}={{{}: {value}}}", json!(key)),
        None => format!("{parameter}={value}"),
    }
}
