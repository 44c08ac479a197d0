//! Recipes by name, from a file or from text.

use hemalens_lab::quoted;

use super::settings::with_nearest;
use super::{Recipe, candidates};
use crate::error::{listed, require};
use crate::{Error, Result};

const BUILT_IN: [(&str, &str); 5] = [
    ("standard", include_str!("built_in/standard.toml")),
    ("alpha-stacking", include_str!("built_in/alpha-stacking.toml")),
    ("beta-resampling", include_str!("built_in/beta-resampling.toml")),
    ("kernels", include_str!("built_in/kernels.toml")),
    ("thrombophilia", include_str!("built_in/thrombophilia.toml")),
];

impl Default for Recipe {
    fn default() -> Self {
        Self::built_in("standard").expect("the built-in recipes are valid")
    }
}

impl Recipe {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A built-in recipe's file, with its comments.
    pub fn built_in_text(name: &str) -> Result<&'static str> {
        let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, text)| *text).ok_or_else(|| {
            let names = listed(Self::built_in_names());
            Error::invalid(format!(
                "there is no recipe {}; give a .toml file or one of {names}",
                quoted(name)
            ))
        })
    }

    pub fn built_in(name: &str) -> Result<Self> {
        Self::from_toml(Self::built_in_text(name)?)
    }

    /// Reads a recipe, and checks all of it that does not depend on a cohort.
    pub fn from_toml(text: &str) -> Result<Self> {
        let refuse = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.as_bytes().get(..span.start)).unwrap_or_default();
            let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
            Error::invalid(format!("line {line}: {}", with_nearest(error.message(), &[])))
        };
        let table: toml::Table = toml::from_str(text).map_err(refuse)?;
        let format = table.get("format_version").and_then(toml::Value::as_integer).unwrap_or(1);
        require!(
            format <= Self::FORMAT.into(),
            "this recipe has format version {format}, from a later release of hemalens; this one reads version \
             {}, so update hemalens",
            Self::FORMAT
        );
        let recipe: Self = toml::from_str(text).map_err(refuse)?;
        recipe.check()?;
        candidates::of(&recipe, 0)?;
        Ok(recipe)
    }
}
