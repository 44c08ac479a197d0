//! Support vector classification with libsvm's objective, one class against another.
//!
//! Kernel machines are solved in the dual by [`smo`] on small stored blocks of the kernel matrix,
//! which [`dual`] chooses; memory stays linear in the rows. Linear machines use an interior-point
//! method ([`linear`]), whose time depends neither on `C` nor on the units. Settings that differ only
//! in `C` share one kernel and start from each other's solutions ([`pair`]).

mod dual;
mod fit;
mod gram;
mod kernel;
mod linear;
mod model;
mod pair;
mod settings;
mod smo;

pub use self::fit::MOST_KERNEL_ROWS;
#[cfg(feature = "neural")]
pub(crate) use self::fit::check_kernel_rows;
pub(crate) use self::fit::fit_grid;
pub use self::model::{Support, SvmModel};
pub use self::settings::{Gamma, KernelKind, Svm};
