//! Files for other programs.

mod csv;
mod html;
mod long;
mod markup;
mod netcdf;
mod netcdf_group;
mod pictures;
mod report;
mod report_plots;
mod tables;

pub mod api {
    pub use super::tables::Tabular;
}
