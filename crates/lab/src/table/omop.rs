//! The concepts by which OMOP's measurement table gives units, bounds and answers. Those of tests are among the codes
//! of `analytes.toml`.

pub(super) fn word(concept: &str) -> Option<&'static str> {
    Some(match concept {
        "8554" => "%",
        "8713" => "g/dL",
        "8636" => "g/L",
        "8583" => "fL",
        "8564" => "pg",
        "8753" => "mmol/L",
        "8840" => "mg/dL",
        "8751" => "mg/L",
        "8645" => "U/L",
        "8842" => "ng/mL",
        "8748" => "ug/L",
        "4171756" => "<",
        "4171754" => "<=",
        "4172704" => ">",
        "4171755" => ">=",
        "9191" | "45884084" | "4181412" => "positive",
        "9189" | "45878583" | "4132135" => "negative",
        _ => return None,
    })
}
