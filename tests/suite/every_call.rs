//! Every call that follows a fit, on every reference case. Each gives a sane result, or is listed
//! here as one that says why it does not apply.

use lacuna::prelude::*;
use lacuna::{Array, Error, Result, Scalar};

use crate::cases::*;
use crate::milk::Milk;
use crate::shared::{data, folder};

type Column<M> = Handle<M, Array<Scalar>>;
/// A call's name, and whether its result is sane.
type Outcome = (&'static str, Result<bool>);

fn are_finite(draws: &ArrayDraws, rows: usize) -> bool {
    draws.len() == rows && draws.iter().all(|own| own.mean().is_finite())
}

/// Most cells lie well inside their replicates.
fn cover(replicates: &Replicates) -> bool {
    let inside = |&(row, cell): &(usize, &f64)| {
        let (low, high) = replicates.cell(row).interval(0.98);
        !(*cell < low || *cell > high)
    };
    let cells = replicates.observed();
    10 * cells.iter().enumerate().filter(inside).count() >= 8 * cells.len()
}

/// Scores agree with LOO's, within its standard error and what they may differ by in few rows.
fn is_near(other: &Loo, loo: &Loo) -> bool {
    (other.elpd() - loo.elpd()).abs() < 2.0 * loo.se() + loo.p()
}

fn is_drawn(plot: Plot) -> bool {
    let svg = plot.to_svg();
    svg.contains("<svg") && !svg.contains("NaN") && svg.len() < 2_000_000
}

/// `x` is a predictor, or the outcome again if there is none.
fn calls<M: Model>(case: &str, y: Column<M>, x: Column<M>) -> Vec<Outcome> {
    let (data, files) = (data::<M>(case), tempfile::tempdir().unwrap());
    let (fit, few) = (
        data.sample(&crate::nuts().chains(2).draws(250)).unwrap(),
        Simulation::default().draws(500),
    );
    let (table, rows) =
        (Table::from_csv(folder(case).join("data.csv")).unwrap(), fit.draws(y).len());
    let written = |name, result: Result<()>| {
        result.map(|()| files.path().join(name).metadata().unwrap().len() > 1000)
    };
    let loo = fit.loo(y);
    let with_loo = |test: &dyn Fn(&Loo) -> Result<bool>| {
        loo.as_ref().map_or_else(|_| fit.loo(y).map(|_| false), test)
    };
    let scored =
        |other: Result<Loo>| other.and_then(|other| with_loo(&|loo| Ok(is_near(&other, loo))));
    let name = &fit.posterior().names()[0];
    let first = fit.posterior().draws(name).unwrap();
    let near_first = |quap: Fit<M>| {
        (quap.posterior().draws(name).unwrap().mean() - first.mean()).abs() < 3.0 * first.sd()
    };
    let on_grid = |grid: Grid<M>| Ok(are_finite(&fit.expected(y, &grid)?, grid.values().len()));
    vec![
        (
            "prior",
            data.prior_predictive_with(y, &few)
                .map(|own| !own.cell(rows - 1).quantile(0.5).is_nan()),
        ),
        ("simulate", data.simulate(&Parameters::default(), 1).map(|own| own.missingness().is_ok())),
        ("replicates", fit.posterior_predictive(y).map(|own| cover(&own))),
        ("predict", fit.predict(y, &table).map(|own| are_finite(&own, rows))),
        ("predict", fit.predict(y, &data).map(|own| are_finite(&own, rows))),
        ("grid", fit.grid(x).and_then(on_grid)),
        ("quap", data.quap_with(&few).map(near_first)),
        ("loo", with_loo(&|loo| Ok(loo.elpd().is_finite() && loo.p() > 0.0))),
        ("loo", scored(fit.waic(y))),
        (
            "loo",
            with_loo(&|loo| Ok(compare(&[("one", loo), ("same", loo)])?.rows()[1].weight == 0.5)),
        ),
        ("loo", with_loo(&|loo| loo.plot().map(is_drawn))),
        ("kfold", scored(fit.kfold(y, 3))),
        ("refits", scored(fit.loo_with_refits(y))),
        (
            "sensitivity",
            fit.sensitivity().map(|own| own.rows().iter().all(|row| row.likelihood.is_finite())),
        ),
        (
            "side_by_side",
            side_by_side(name, [("twice", &first * 2.0)])
                .map(|own| own.to_latex().contains("twice")),
        ),
        ("plots", fit.plot_trace(..).map(is_drawn)),
        ("plots", fit.plot_rank(..).map(is_drawn)),
        ("plots", fit.plot_density(..).map(is_drawn)),
        ("plots", fit.plot_forest(..).map(is_drawn)),
        ("plots", fit.plot_pairs(..).map(is_drawn)),
        ("plots", fit.plot_scatter(x, y).map(is_drawn)),
        ("plots", data.missingness().map(|own| is_drawn(own.plot()))),
        ("plot_predictive", fit.plot_predictive(y).map(is_drawn)),
        ("grid", fit.plot_regression(x, y).map(is_drawn)),
        (
            "summary",
            Ok([fit.summary()]
                .iter()
                .all(|own| own.to_csv().contains("mean") && own.to_markdown().contains('|'))),
        ),
        ("report", written("r.html", fit.report(files.path().join("r.html")))),
        ("netcdf", written("f.nc", fit.write_netcdf(files.path().join("f.nc")))),
    ]
}

fn judge(outcomes: Vec<Outcome>, refused: &str) {
    let mut faults = Vec::new();
    for (name, result) in outcomes {
        match (result, refused.split(' ').any(|own| own == name)) {
            (Ok(true), false) => {}
            (Err(Error::Inapplicable(why) | Error::Settings(why)), true) => {
                println!("{name}: {why}")
            }
            (result, is_refused) => {
                faults.push(format!("{name}, refused {is_refused}: {result:?}"))
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! cases {
    ($($case:ident: $model:ident, $y:ident, $x:ident, $refused:literal;)*) => {$(
        #[test]
        #[ignore = "needs ../shared"]
        fn $case() {
            judge(calls(stringify!($case), $model::$y, $model::$x), $refused);
        }
    )*};
}

cases! {
    milk: Milk, kcal, neocortex, "";
    milk_mcar: MilkMcar, kcal, neocortex, "";
    milk_complete: MilkComplete, kcal, mass, "";
    milk_mvn: MilkMvn, kcal, neocortex, "";
    linear_missing: LinearMissing, y, x1, "";
    logistic_missing: LogisticMissing, y, x1, "quap";
    radon: Radon, log_radon, floor, "quap";
    diamonds: Diamonds, y, x1, "";
    chimpanzees: Chimpanzees, pulled_left, treatment, "quap";
    trolley: Trolley, response, action, "";
    counts: Counts, y, x1, "quap";
    monks_zip: MonksZip, manuscripts, manuscripts, "grid";
    cats_censored: CatsCensored, days, colour, "simulate";
    cats_binary: CatsBinary, notes, cat, "";
    islands_gp: IslandsGp, tools, population, "predict grid quap kfold refits";
    gp_poisson: GpPoisson, k, x, "kfold refits";
    ar5: Ar5, y, y, "grid loo kfold refits";
    garch: Garch, y, y, "prior simulate grid quap loo kfold refits";
    gauss_mix: GaussMix, y, y, "grid";
    design_matrix: DesignMatrix, y, y, "grid";
    kilpisjarvi: Kilpisjarvi, y, x, "prior simulate";
    divorce_error: DivorceError, divorce_obs, age, "";
    dropout_mnar: DropoutMnar, y, x, "quap kfold";
    eight_schools: EightSchools, y, school, "quap";
}

#[test]
#[ignore = "needs ../shared"]
fn the_loo_of_milk_mcar_is_its_reference_s() {
    let text = std::fs::read_to_string(folder("milk_mcar").join("reference.json")).unwrap();
    let reference: serde_json::Value = serde_json::from_str(&text).unwrap();
    let fit = data::<MilkMcar>("milk_mcar").sample(&crate::nuts()).unwrap();
    let (loo, expected) =
        (fit.loo(MilkMcar::kcal).unwrap(), reference["loo"]["elpd_loo"].as_f64().unwrap());
    println!("{loo}\nelpd {:.3} beside {expected}", loo.elpd());
    assert!((loo.elpd() - expected).abs() < 0.4 && loo.trouble().is_empty());
}
