//! What a site allows. Only the site's own staff can change it: no job or message does.

use std::path::Path;

use serde::Deserialize;

use crate::plan::LARGEST_EPSILON;
use crate::{Error, Result, stored};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub format_version: u32,
    pub epsilon_per_job: f64,
    pub epsilon_total: f64,
    pub delta: f64,
    pub allow_exact: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            format_version: stored::FORMAT,
            epsilon_per_job: 3.0,
            epsilon_total: 10.0,
            delta: 1e-5,
            allow_exact: false,
        }
    }
}

impl Policy {
    pub const FILE: &str = "policy.toml";

    pub fn read(kit: &Path) -> Result<Self> {
        let path = kit.join(Self::FILE);
        let policy: Self = stored::read(&path)?;
        let limits = [
            ("epsilon_per_job", policy.epsilon_per_job, 0.0, LARGEST_EPSILON),
            ("epsilon_total", policy.epsilon_total, 0.0, LARGEST_EPSILON),
            ("delta", policy.delta, 1e-15, 1e-3),
        ];
        match limits.into_iter().find(|&(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((key, value, low, high)) => {
                Err(Error::file(&path, format!("{key} is {value}; it must be from {low:?} to {high:?}")))
            }
            None => Ok(policy),
        }
    }

    /// The file, with a comment on each setting.
    pub fn text(&self) -> String {
        let Self { format_version, epsilon_per_job, epsilon_total, delta, allow_exact } = self;
        format!(
            "# What this site allows. It is read at the start of each job.
format_version = {format_version}

# The most privacy that one job may spend, and that all jobs together may. Smaller is safer.
epsilon_per_job = {epsilon_per_job:?}
epsilon_total = {epsilon_total:?}
delta = {delta:?}

# Exact sums carry no noise, and the coordinator can work out single patients' rows from them.
# Allow them only for a coordinator that may see this site's file.
allow_exact = {allow_exact}
"
        )
    }
}
