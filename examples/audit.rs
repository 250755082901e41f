//! How often does the audit complain of a correct model, and how often of a wrong one?
//!
//! In every model, the distribution of the incomplete `x` leaves out a column, so the audit has
//! something to test. About a third of `x` is missing.

mod support;

use lacuna::prelude::*;
use support::{DATA_SETS, SEED, Study, monte_carlo_error};

const SIZES: [usize; 2] = [30, 500];
const GROUPS: usize = 15;

/// Simulates a data set of so many rows, and says whether the audit finds anything.
type Case = fn(&mut Study, usize) -> lacuna::Result<bool>;

const CASES: [(&str, Case); 9] = [
    ("MCAR", mcar),
    ("MAR", |study, rows| mar(study, rows, 0.0)),
    ("MNAR, with a selection model", mnar),
    ("A missing `bool`", flag),
    ("A missing category of three labels", category),
    ("Skewed columns", skewed),
    ("A left-out column that is correlated with a parent", proxy),
    ("A left-out grouping of 15 labels", grouping),
    ("Wrong: a left-out column that is correlated 0.5 with `x`", |study, rows| {
        mar(study, rows, 0.5)
    }),
];

fn has_finding(study: &mut Study, data: impl Model) -> lacuna::Result<bool> {
    Ok(!study.fit(|nuts| data.sample(nuts))?.audit().is_empty())
}

fn noise(study: &mut Study, rows: usize) -> Vec<f64> {
    study.around(vec![0.0; rows], 1.0)
}

/// A standard normal column that has this correlation with another.
fn correlated(study: &mut Study, other: &[f64], correlation: f64) -> Vec<f64> {
    study.around(other.iter().map(|cell| correlation * cell), (1.0 - correlation.powi(2)).sqrt())
}

fn outcome(study: &mut Study, x: &[f64], z: &[f64]) -> Vec<f64> {
    study.around(x.iter().zip(z).map(|(x, z)| x + z), 1.0)
}

/// The hard case for the audit: in the rows that are left, independent causes of `y` go together.
fn gaps_by_outcome<T: Clone>(study: &mut Study, x: &[T], y: &[f64]) -> Vec<Option<T>> {
    let middle = y.iter().sum::<f64>() / y.len() as f64;
    study.with_gaps(x, |row| 1.5 * (y[row] - middle) - 1.3)
}

model! {
    struct Independent { y: Vec<f64>, x: Vec<Option<f64>>, z: Vec<f64> }
    y ~ Normal(a + b * x + c * z, sigma);
    x ~ Normal(m, s);
    (a, b, c, m) ~ Normal(0, 2);
    (sigma, s) ~ LogNormal(0, 0.5);
}

fn mcar(study: &mut Study, rows: usize) -> lacuna::Result<bool> {
    let (x, z) = (noise(study, rows), noise(study, rows));
    let y = outcome(study, &x, &z);
    let x = study.with_gaps(&x, |_| f64::ln(0.5));
    has_finding(study, Independent { y, x, z })
}

fn mar(study: &mut Study, rows: usize, correlation: f64) -> lacuna::Result<bool> {
    let z = noise(study, rows);
    let x = correlated(study, &z, correlation);
    let y = outcome(study, &x, &z);
    let x = gaps_by_outcome(study, &x, &y);
    has_finding(study, Independent { y, x, z })
}

fn mnar(study: &mut Study, rows: usize) -> lacuna::Result<bool> {
    model! {
        struct Selection { y: Vec<f64>, x: Vec<Option<f64>>, z: Vec<f64> }
        y ~ Normal(a + b * x + c * z, sigma);
        x ~ Normal(m, s);
        is_missing(x) ~ Bernoulli(inv_logit(g + g_x * x + g_y * y));
        (a, b, c, m, g, g_x, g_y) ~ Normal(0, 2);
        (sigma, s) ~ LogNormal(0, 0.5);
    }
    let (x, z) = (noise(study, rows), noise(study, rows));
    let y = outcome(study, &x, &z);
    let x = study.with_gaps(&x, |row| x[row] + y[row] - 1.3);
    has_finding(study, Selection { y, x, z })
}

fn flag(study: &mut Study, rows: usize) -> lacuna::Result<bool> {
    model! {
        struct Flag { y: Vec<f64>, x: Vec<Option<bool>>, z: Vec<f64> }
        y ~ Normal(a + b * x + c * z, sigma);
        x ~ Bernoulli(p);
        p ~ Beta(1, 1);
        (a, b, c) ~ Normal(0, 2);
        sigma ~ LogNormal(0, 0.5);
    }
    let (x, z) = (Vec::from_iter((0..rows).map(|_| study.happens(-0.5))), noise(study, rows));
    let y = outcome(study, &Vec::from_iter(x.iter().map(|&x| 2.0 * f64::from(x))), &z);
    let x = gaps_by_outcome(study, &x, &y);
    has_finding(study, Flag { y, x, z })
}

fn category(study: &mut Study, rows: usize) -> lacuna::Result<bool> {
    model! {
        struct Category {
            y: Vec<f64>,
            #[categories("fish", "meat", "plants")] x: Vec<Option<String>>,
            z: Vec<f64>,
        }
        y ~ Normal(a[x] + c * z, sigma);
        x ~ Categorical(share);
        share[x] ~ Dirichlet(1);
        (a[x], c) ~ Normal(0, 2);
        sigma ~ LogNormal(0, 0.5);
    }
    let diet = |score: f64| match score {
        ..-0.8 => ("fish".to_owned(), 1.5),
        -0.8..0.5 => ("meat".to_owned(), 0.0),
        _ => ("plants".to_owned(), -1.5),
    };
    let (x, effects): (Vec<_>, Vec<_>) = noise(study, rows).into_iter().map(diet).unzip();
    let z = noise(study, rows);
    let y = outcome(study, &effects, &z);
    let x = gaps_by_outcome(study, &x, &y);
    has_finding(study, Category { y, x, z })
}

fn skewed(study: &mut Study, rows: usize) -> lacuna::Result<bool> {
    model! {
        struct Skewed { y: Vec<f64>, x: Vec<Option<f64>>, z: Vec<f64> }
        y ~ Normal(a + b * ln(x) + c * ln(z), sigma);
        x ~ LogNormal(m, s);
        (a, b, c, m) ~ Normal(0, 2);
        (sigma, s) ~ LogNormal(0, 0.5);
    }
    let (x, z) = (noise(study, rows), noise(study, rows));
    let y = outcome(study, &x, &z);
    let [x, z] = [x, z].map(|logs| Vec::from_iter(logs.into_iter().map(f64::exp)));
    let x = gaps_by_outcome(study, &x, &y);
    has_finding(study, Skewed { y, x, z })
}

fn proxy(study: &mut Study, rows: usize) -> lacuna::Result<bool> {
    model! {
        struct Proxy { y: Vec<f64>, x: Vec<Option<f64>>, z: Vec<f64>, parent: Vec<f64> }
        y ~ Normal(a + b * x + c * z, sigma);
        x ~ Normal(m + d * parent, s);
        (a, b, c, d, m) ~ Normal(0, 2);
        (sigma, s) ~ LogNormal(0, 0.5);
    }
    let parent = noise(study, rows);
    let [x, z] = [(); 2].map(|()| correlated(study, &parent, 0.7));
    let y = outcome(study, &x, &z);
    let x = gaps_by_outcome(study, &x, &y);
    has_finding(study, Proxy { y, x, z, parent })
}

fn grouping(study: &mut Study, rows: usize) -> lacuna::Result<bool> {
    model! {
        struct Grouped { y: Vec<f64>, x: Vec<Option<f64>>, site: Vec<u32> }
        y ~ Normal(a[site] + b * x, sigma);
        x ~ Normal(m, s);
        a[site] ~ Normal(0, 1);
        (b, m) ~ Normal(0, 2);
        (sigma, s) ~ LogNormal(0, 0.5);
    }
    let (x, effects) = (noise(study, rows), noise(study, GROUPS));
    let (site, z): (Vec<_>, Vec<_>) = (0..).zip(effects).cycle().take(rows).unzip();
    let y = outcome(study, &x, &z);
    let x = gaps_by_outcome(study, &x, &y);
    has_finding(study, Grouped { y, x, site })
}

fn main() -> lacuna::Result<()> {
    println!("The share of {DATA_SETS} fits with any finding, seed {SEED}\n");
    println!("| Model | {} rows | {} rows |\n| --- | --- | --- |", SIZES[0], SIZES[1]);
    let (mut fits, mut refused) = (0, 0);
    for (stream, (name, case)) in CASES.into_iter().enumerate() {
        let (mut study, mut line) = (Study::new(stream), format!("| {name} |"));
        for rows in SIZES {
            let mut findings = 0;
            for _ in 0..DATA_SETS {
                findings += usize::from(case(&mut study, rows)?);
            }
            let share = findings as f64 / DATA_SETS as f64;
            line += &format!(" {:.1}% ± {:.1} |", 100.0 * share, 100.0 * monte_carlo_error(share));
        }
        println!("{line}");
        (fits, refused) = (fits + study.fits, refused + study.refused);
    }
    println!(
        "\n± is one Monte Carlo standard error. \
         {refused} of {fits} fits were refused; their draws count like any others."
    );
    Ok(())
}
