//! Arrow, Parquet and xlsx give what the same data give as text. `scripts/format_files.py` writes
//! the files.

mod arrow;
mod damage;
#[path = "../reading/mutation.rs"]
mod mutation;
#[path = "../support/mod.rs"]
mod support;

use lacuna::prelude::*;
use support::{assert_mentions, read};

const PARQUET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/files/clinic.parquet");
const XLSX: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/files/clinic.xlsx");

model! {
    #[derive(PartialEq)]
    struct Clinic {
        price: Vec<f64>,
        body_mass: Vec<Option<f64>>,
        visits: Vec<u32>,
        ill: Vec<Option<bool>>,
        site: Vec<String>,
        diet: Vec<Option<String>>,
        #[label] day: Vec<String>,
    }

    visits ~ Poisson(exp(a[site] + price));
    a[site] ~ Normal(0, 1);
    body_mass ~ Normal(0, 1);
    ill ~ Bernoulli(0.5);
    diet ~ Categorical(share);
    share[diet] ~ Dirichlet(1);
}

model! { struct Single { y: Vec<Option<f64>> } y ~ Normal(0, 1); }

fn clinic() -> Clinic {
    let text = "price,body_mass,visits,ill,site,diet,day
        1.5,61.5,3,true,NA,fish,2024-02-01
        0.25,,0,false,Zürich,,2024-02-02
        -3,,12,,The \"Elms\",,2024-02-28
        10,,1,true,NA,meat,2024-02-29";
    read(text).unwrap()
}

#[test]
fn files_give_the_clean_data() -> lacuna::Result<()> {
    let reader = TableReader::default().missing([-99]);
    for table in
        [reader.parquet(PARQUET)?, reader.xlsx(XLSX)?, reader.decimal_mark(',').xlsx(XLSX)?]
    {
        assert_eq!(Clinic::from_table(&table)?, clinic());
        assert_eq!(table.rows()?, 4);
        assert!(table.headers().contains(&"Body Mass".into()));
    }
    Ok(())
}

#[test]
fn a_fault_is_placed_in_its_file() -> lacuna::Result<()> {
    let reader = TableReader::default().missing([12]);
    let error = Clinic::from_table(&reader.parquet(PARQUET)?).unwrap_err();
    assert_mentions(&error, &["clinic.parquet", "`visits`, row 2", "\"12\""]);
    let error = Clinic::from_table(&reader.xlsx(XLSX)?).unwrap_err();
    assert_mentions(
        &error,
        &["clinic.xlsx, line 7", "`visits`, row 2", "\"Clinic\"; `TableReader::sheet`"],
    );
    assert_mentions(&Table::from_xlsx(PARQUET).unwrap_err(), &["clinic.parquet", "xlsx"]);
    assert_mentions(&Table::from_parquet(XLSX).unwrap_err(), &["clinic.xlsx", "Parquet"]);
    assert_mentions(&Clinic::from_csv(XLSX).unwrap_err(), &["clinic.xlsx", "from_xlsx"]);
    assert_mentions(&Clinic::from_csv(PARQUET).unwrap_err(), &["clinic.parquet", "from_parquet"]);
    Ok(())
}

#[test]
fn a_sheet_can_be_named() {
    let sheet = |name| Single::from_table(&TableReader::default().sheet(name).xlsx(XLSX)?);
    assert_eq!(sheet("series").unwrap().y, [Some(1.234), None, None, Some(2.0)]);
    assert_mentions(&sheet("Formula").unwrap_err(), &["line 3", "without its value"]);
    assert_mentions(&sheet("Date").unwrap_err(), &["line 3", "\"2024-02-01\""]);
    assert_mentions(&sheet("Wave 3").unwrap_err(), &["\"Wave 3\"", "\"Clinic\", \"Series\""]);
}
