pub use crate::files::write_whole;
