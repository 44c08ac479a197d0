//! Admits a job under the site's policy, and charges each of its releases.
//!
//! Each person's row is in one fold, so a release costs only the people in the folds that it covers. A
//! job's loss is that of its most charged fold.

use std::path::{Path, PathBuf};

use super::ledger::{Entry, Ledger};
use super::policy::Policy;
use crate::Result;
use crate::plan::{FOLDS, LARGEST_EPSILON, Mode, Part};
use crate::protocol::{Query, Refusal, Spent};

/// A differential privacy library's Gaussian mechanism and accounting.
pub trait Mechanism: Send + Sync {
    /// Adds independent Gaussian noise of this standard deviation, from a secure source.
    fn perturb(&self, values: Vec<f64>, sd: f64) -> Result<Vec<f64>>;
    /// The ε that a positive zero-concentrated loss `rho` amounts to.
    fn epsilon(&self, rho: f64, delta: f64) -> Result<f64>;
}

/// Shares that should add up to 1 may pass it by rounding, which a job's ρ leaves room for.
const ROUNDING: f64 = 1e-9;

pub(super) struct Budget {
    kit: PathBuf,
    job: String,
    policy: Policy,
    /// The ρ that the job may spend, or `None` for exact sums.
    rho: Option<f64>,
    /// The share of it that each fold has spent.
    shares: [f64; FOLDS],
    /// The job's place in the ledger, once it has released anything. Its name is the coordinator's choice,
    /// and so no key.
    place: Option<usize>,
    pub spent: Option<Spent>,
}

impl Budget {
    /// Refuses a job that could not finish. Nothing is charged yet, since another site may refuse it.
    pub fn admit(kit: &Path, job: &str, mode: Mode, mechanism: &dyn Mechanism) -> Result<Self> {
        let (policy, ledger) = (Policy::read(kit)?, Ledger::read(kit)?);
        let rho = match mode {
            Mode::Exact if policy.allow_exact => None,
            Mode::Exact => return Err(Refusal::Exact.into()),
            Mode::Private { epsilon } => {
                if !(1.0 / LARGEST_EPSILON..=policy.epsilon_per_job).contains(&epsilon) {
                    return Err(Refusal::JobBudget { asked: epsilon, limit: policy.epsilon_per_job }.into());
                }
                let rho = largest_rho(epsilon, policy.delta, mechanism)?;
                total_within(&policy, ledger.rho() + rho * (1.0 + ROUNDING), mechanism)?;
                Some(rho)
            }
        };
        let shares = [0.0; FOLDS];
        Ok(Self { kit: kit.into(), job: job.into(), policy, rho, shares, place: None, spent: None })
    }

    pub fn is_exact(&self) -> bool {
        self.rho.is_none()
    }

    /// Records a round in the ledger, and returns the standard deviation of the noise that each query
    /// must get.
    pub fn charge(&mut self, queries: &[Query], mechanism: &dyn Mechanism) -> Result<Vec<f64>> {
        let Some(rho) = self.rho else {
            self.record(0.0, mechanism)?;
            return Ok(vec![0.0; queries.len()]);
        };
        let mut shares = self.shares;
        let mut noise = Vec::new();
        for query in queries {
            let sensitivity = query.statistic.sensitivity().ok_or(Refusal::Exact)?;
            if !(1e-6..=1.0).contains(&query.share) {
                return Err(Refusal::Overspent.into());
            }
            add_share(&mut shares, query.rows, query.share);
            noise.push(sensitivity / (2.0 * rho * query.share).sqrt());
        }
        let most = shares.iter().copied().fold(0.0, f64::max);
        if most > 1.0 + ROUNDING {
            return Err(Refusal::Overspent.into());
        }
        self.record(rho * most, mechanism)?;
        self.shares = shares;
        Ok(noise)
    }

    fn record(&mut self, rho: f64, mechanism: &dyn Mechanism) -> Result<()> {
        let delta = self.policy.delta;
        let (place, entry) = Ledger::update(&self.kit, |ledger| {
            let place = self.place.filter(|&place| place < ledger.jobs.len()).unwrap_or_else(|| {
                ledger.jobs.push(Entry {
                    job: self.job.clone(),
                    started: jiff::Timestamp::now(),
                    exact: self.is_exact(),
                    rho,
                    epsilon: 0.0,
                    epsilon_total: 0.0,
                    delta,
                });
                ledger.jobs.len() - 1
            });
            ledger.jobs[place].rho = rho;
            ledger.jobs[place].epsilon = epsilon(rho, delta, mechanism)?;
            ledger.jobs[place].epsilon_total = match self.rho {
                // Checked again, since another job may have spent some since this one was admitted.
                Some(_) => total_within(&self.policy, ledger.rho(), mechanism)?,
                None => epsilon(ledger.rho(), delta, mechanism)?,
            };
            Ok((place, ledger.jobs[place].clone()))
        })?;
        self.place = Some(place);
        self.spent = self.rho.map(|_| Spent {
            epsilon: entry.epsilon,
            epsilon_total: entry.epsilon_total,
            epsilon_limit: self.policy.epsilon_total,
            delta,
        });
        Ok(())
    }
}

fn add_share(shares: &mut [f64], rows: Part, share: f64) {
    for (_, spent) in shares.iter_mut().enumerate().filter(|&(fold, _)| rows.contains(fold)) {
        *spent += share;
    }
}

fn epsilon(rho: f64, delta: f64, mechanism: &dyn Mechanism) -> Result<f64> {
    if rho > 0.0 { mechanism.epsilon(rho, delta) } else { Ok(0.0) }
}

fn total_within(policy: &Policy, rho: f64, mechanism: &dyn Mechanism) -> Result<f64> {
    let total = epsilon(rho, policy.delta, mechanism)?;
    if total <= policy.epsilon_total {
        Ok(total)
    } else {
        Err(Refusal::TotalBudget { total, limit: policy.epsilon_total }.into())
    }
}

/// By bisection: the library converts only from ρ to ε.
fn largest_rho(epsilon: f64, delta: f64, mechanism: &dyn Mechanism) -> Result<f64> {
    let (mut low, mut high) = (1e-12, epsilon);
    for _ in 0..24 {
        let middle = (low * high).sqrt();
        if mechanism.epsilon(middle * (1.0 + 2.0 * ROUNDING), delta)? <= epsilon {
            low = middle;
        } else {
            high = middle;
        }
    }
    Ok(low)
}
