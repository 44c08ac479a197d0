//! Rules, wording, profiles, models and recipes: built in, or from a file or its bytes.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use hemalens_advise::screening::built_in_model;
use hemalens_clinic::{screening, thrombophilia};
use hemalens_lab::Profile;
use hemalens_study::{ModelFile, Recipe};
use hemalens_table::{Input, quoted};
use hemalens_wording::Wording;

use crate::error::{Error, Result};

/// Stands for the built-in carrier model, as a path or as a file's whole content.
pub const BUILT_IN_MODEL: &str = "builtin";

pub const SCREENING_RULES: &str = "screening-rules";
pub const THROMBOPHILIA_RULES: &str = "thrombophilia-rules";
pub const WORDING: &str = "wording";

/// The text of a built-in file, to edit and hand back: one of the three above, or a recipe.
pub fn built_in_text(name: &str) -> Result<&'static str> {
    let files = [
        (SCREENING_RULES, screening::Rules::BUILT_IN),
        (THROMBOPHILIA_RULES, thrombophilia::Rules::BUILT_IN),
        (WORDING, Wording::ENGLISH),
    ];
    let found = files.iter().find(|(known, _)| *known == name).map(|(_, text)| *text);
    found.or_else(|| Recipe::built_in_text(name).ok()).ok_or_else(|| {
        let names: Vec<_> = files.iter().map(|(name, _)| *name).chain(Recipe::built_in_names()).collect();
        Error::invalid(format!(
            "nothing built in is named {}; choose from {}",
            quoted(name),
            names.join(", ")
        ))
    })
}

/// Parses a whole file, less the byte order mark that some editors add.
pub fn parse<T>(input: &Input, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let mut bytes = Vec::new();
    input.open()?.read_to_end(&mut bytes).map_err(|error| input.blame(error))?;
    let text =
        str::from_utf8(&bytes).map_err(|_| Error::invalid("this is not text in UTF-8; save it as that"));
    text.and_then(|text| parse(text.trim_start_matches('\u{feff}')))
        .map_err(|error| error.within(input.name()))
}

pub(crate) fn rules<T, E: ToString>(
    input: Option<&Input>,
    from_toml: fn(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    let rules = |text: &str| from_toml(text).map_err(|error| Error::invalid(error.to_string()));
    input.map(|input| parse(input, rules)).transpose()
}

pub(crate) fn wording(input: &Input) -> Result<Wording> {
    parse(input, |text| Ok(Wording::from_toml(text)?))
}

pub fn profile(input: &Input) -> Result<Arc<Profile>> {
    let mut profile = parse(input, |text| Ok(Profile::from_toml(text)?))?;
    profile.path = input.as_path().map(Path::to_owned);
    Ok(profile.into())
}

pub fn model(input: &Input) -> Result<Arc<ModelFile>> {
    let from_text = |text: &str| match text.trim() {
        BUILT_IN_MODEL => Ok(Arc::new(built_in_model().clone())),
        _ => Ok(Arc::new(ModelFile::from_json(text.as_bytes())?)),
    };
    let is_named = input.as_path() == Some(Path::new(BUILT_IN_MODEL));
    if is_named { from_text(BUILT_IN_MODEL) } else { parse(input, from_text) }
}

/// A built-in recipe's name stands for it, as a path or as a file's whole content.
pub(crate) fn recipe(input: &Input) -> Result<Recipe> {
    if let Some(path) = input.as_path() {
        let built_in = Recipe::built_in(input.name());
        if built_in.is_ok() || (path.extension().is_none() && !path.exists()) {
            return Ok(built_in?);
        }
    }
    let is_name = |text: &str| !text.trim().is_empty() && !text.contains(['=', '[', '#']);
    let mut recipe = parse(input, |text| {
        Ok(if is_name(text) { Recipe::built_in(text) } else { Recipe::from_toml(text) }?)
    })?;
    if recipe.name.is_empty() {
        recipe.name = Path::new(input.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    Ok(recipe)
}
