//! The structs that the tests read into.

use lacuna::prelude::*;

model! {
    #[derive(PartialEq)]
    pub struct Survey {
        pub body_mass: Vec<Option<f64>>,
        #[column = "No. of visits"] pub visits: Vec<u32>,
        pub ill: Vec<bool>,
        pub scale: f64 = 2,
    }

    visits ~ Poisson(body_mass * scale + ill);
    body_mass ~ LogNormal(0, 1);
}

model! { pub struct Single { pub y: Vec<Option<f64>> } y ~ Normal(0, 1); }

model! {
    #[derive(PartialEq)]
    pub struct Labelled {
        pub country: Vec<String>,
        pub diet: Vec<Option<String>>,
        #[categories("low", "high")] pub dose: Vec<String>,
        #[true_if = "Male"] pub sex: Vec<bool>,
    }

    diet ~ Categorical(share);
    share[diet] ~ Dirichlet(1);
    sex ~ Bernoulli(inv_logit(a[country] + (dose == "high")));
    a[country] ~ Normal(0, 1);
}

pub fn table(reader: &TableReader, bytes: impl AsRef<[u8]>) -> lacuna::Result<Table> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    reader.csv(&file)
}

pub fn read_with<M: Model>(reader: &TableReader, bytes: impl AsRef<[u8]>) -> lacuna::Result<M> {
    M::from_table(&table(reader, bytes)?)
}
