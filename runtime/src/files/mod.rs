//! Files that are written whole, and checked when they are read.

mod facts;
mod sealed;
mod whole;

pub use facts::Facts;
pub use sealed::{Contents, Numbers, decode, encode, open, write};
pub use whole::{remove_drafts, write_whole};
