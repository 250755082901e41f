//! Files for other programs.

mod csv;
mod html;
mod long;
mod markup;
mod tables;
mod whole_file;

pub mod api {
    pub use super::tables::Tabular;
}
