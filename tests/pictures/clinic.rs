//! A model with every kind of unknown, and labels that other programs would take for commands.

use lacuna::prelude::*;
use std::sync::LazyLock;

use crate::support::nuts;

model! {
    pub struct Clinic {
        score: Vec<Option<f64>>,
        visits: Vec<u32>,
        site: Vec<String>,
        #[per(site)] funding: Vec<Option<f64>>,
        diet: Vec<Option<String>>,
        smokes: Vec<Option<bool>>,
        #[label] patient: Vec<String>,
        unit: f64 = 1.0,
    }

    score ~ Normal(a[site] + d[diet][site] + b * smokes, 1);
    visits ~ Poisson(exp(b));
    a[site] ~ Normal(funding, 1);
    funding ~ Normal(0, 1);
    d[diet][site] ~ Normal(0, 1);
    diet ~ Categorical(share);
    share[diet] ~ Dirichlet(2);
    smokes ~ Bernoulli(0.4);
    b ~ Normal(0, 1);
    let scaled = unit * b;
    let constant = 2.5 + 0 * b;
}

pub const SITES: [&str; 3] = [
    "</svg><script>alert(1)</script>",
    "=HYPERLINK(\"x\"),[a](b)|*",
    "\\input{x} 5% $_$ &\n\u{1}#",
];
pub const DIETS: [&str; 2] = ["<b>fish</b>", "@meat"];

pub fn clinic(rows: usize, sites: &[impl AsRef<str>]) -> Clinic {
    let each = || 0..rows;
    let site = |row: usize| row % sites.len();
    Clinic {
        score: each().map(|row| (row % 7 != 3).then(|| 2.0 * (1.7 * row as f64).sin())).collect(),
        visits: each().map(|row| (row * row % 5) as u32).collect(),
        site: each().map(|row| sites[site(row)].as_ref().into()).collect(),
        funding: each().map(|row| (site(row) != 1).then(|| (site(row) as f64).cos())).collect(),
        diet: each().map(|row| (row % 9 != 2).then(|| DIETS[row / 3 % 2].into())).collect(),
        smokes: each().map(|row| (row % 5 != 1).then_some(row % 4 == 0)).collect(),
        patient: each().map(|row| format!("-P{row}")).collect(),
        ..Clinic::default()
    }
}

pub static CLINIC: LazyLock<Fit<Clinic>> =
    LazyLock::new(|| clinic(30, &SITES).sample(&nuts()).unwrap());

pub static MILK: LazyLock<Fit<crate::support::milk::Milk>> =
    LazyLock::new(|| crate::support::published_milk().sample(&nuts()).unwrap());
