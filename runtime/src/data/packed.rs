//! What goes wrong while another crate unpacks a binary file.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::{Error, Result};

/// The decoders panic on some damaged files, and that too becomes an error.
pub fn decoding<T, E: Display>(
    path: &Path,
    format: &str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(Ok(decoded)) => return Ok(decoded),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it is damaged".into(),
    };
    Err(invalid(path, format!("it cannot be read as {format}: {cause}")))
}

pub fn invalid(path: &Path, problem: String) -> Error {
    Error::io(path)(io::Error::new(io::ErrorKind::InvalidData, problem))
}
