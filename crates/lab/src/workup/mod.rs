//! Thrombophilia work-ups, from the same inputs and by the same readers as samples.
//!
//! Each row of a table (`table`) and each result of a message (`messages`) is a [`Record`]. The records of one
//! identifier are one patient (`patients`), whose corrections and withdrawals are settled last (`versions`). What no
//! rule reads is entered in the `account`, and may keep its patient from being cleared (`unread`).

mod account;
mod inputs;
mod messages;
mod patients;
mod ranges;
mod record;
mod table;
mod unread;
mod versions;
mod watched;

pub use inputs::Workups;
pub use record::{Record, Workup};
