//! The reference cases' files, which are read in place.

use lacuna::prelude::*;
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};

/// Calls a macro with each case's name and model.
macro_rules! with_every_case {
    ($call:ident) => {
        $call! {
            milk: Milk,
            milk_mcar: MilkMcar,
            milk_complete: MilkComplete,
            linear_missing: LinearMissing,
            logistic_missing: LogisticMissing,
            radon: Radon,
            diamonds: Diamonds,
            chimpanzees: Chimpanzees,
            trolley: Trolley,
            counts: Counts,
            monks_zip: MonksZip,
            cats_censored: CatsCensored,
            islands_gp: IslandsGp,
            ar5: Ar5,
            garch: Garch,
            gauss_mix: GaussMix,
            gp_poisson: GpPoisson,
            design_matrix: DesignMatrix,
            kilpisjarvi: Kilpisjarvi,
            milk_mvn: MilkMvn,
            divorce_error: DivorceError,
            cats_binary: CatsBinary,
            dropout_mnar: DropoutMnar,
            eight_schools: EightSchools
        }
    };
}
pub(crate) use with_every_case;

/// `shared` lies beside the checkout.
pub fn folder(case: &str) -> PathBuf {
    let above = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let found = above.map(|above| above.join("shared/cases").join(case)).find(|path| path.exists());
    found.expect("the reference cases are in ../shared")
}

pub fn data<M: Model>(case: &str) -> M {
    M::from_csv(folder(case).join("data.csv")).unwrap()
}

/// Each listed unknown's figures.
pub fn reference(case: &str) -> Map<String, Value> {
    let text = std::fs::read_to_string(folder(case).join("reference.json")).unwrap();
    serde_json::from_value(serde_json::from_str::<Value>(&text).unwrap()["parameters"].take())
        .unwrap()
}
