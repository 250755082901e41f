//! Files for other programs.

mod csv;
mod whole_file;
