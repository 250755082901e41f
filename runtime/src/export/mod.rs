//! Files for other programs.

mod csv;
mod long;
mod whole_file;
