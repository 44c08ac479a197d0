//! Why screening could not run.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] hemalens_lab::Error),
    #[error(transparent)]
    Model(#[from] hemalens_study::Error),
    #[error("cannot write the results")]
    Write(#[from] std::io::Error),
}

pub type Result<T> = std::result::Result<T, Error>;
