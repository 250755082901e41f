//! Simulation-based calibration: of models that cover every transform, and of densities that are
//! wrong on purpose. An outcome's values do not matter, only which of them are missing.

use lacuna::{Distribution, prelude::*};

use crate::assert_mentions;

/// Of a hand-written density. A model's fits cost more, and it gets half as many.
const SIMULATIONS: usize = 400;
/// The correct models here, of which there are at most 30, share one chance in a hundred of failing.
const LEVEL: f64 = 0.01 / 30.0;

fn quick() -> Nuts {
    crate::nuts().chains(1).draws(300)
}

/// Setting `SIMULATIONS` in the environment gives a longer run.
#[track_caller]
fn assert_calibrated(data: &impl Model, unknowns: &[&str]) -> Calibration {
    let simulations = std::env::var("SIMULATIONS").map_or(SIMULATIONS / 2, |n| n.parse().unwrap());
    let calibration = data.calibrate(&quick(), simulations).unwrap();
    println!("{calibration:#}");
    assert!(calibration.p_value() > LEVEL);
    for name in unknowns {
        assert!(calibration.row(name).is_some(), "{name} is not ranked");
    }
    calibration
}

fn spaced(rows: usize) -> Vec<f64> {
    (0..rows).map(|row| 2.0 * row as f64 / rows as f64 - 1.0).collect()
}

/// Lacks rows 1, 5, 9 and so on.
fn gapped<T: Clone>(rows: usize, value: T) -> Vec<Option<T>> {
    (0..rows).map(|row| (row % 4 != 1).then(|| value.clone())).collect()
}

fn groups(rows: usize, count: u32) -> Vec<u32> {
    (0..count).cycle().take(rows).collect()
}

#[test]
fn unbounded_and_positive_parameters_with_a_standardized_gap() {
    model! {
        struct Line { y: Vec<f64>, x: Vec<Option<f64>>, arm: Vec<u32> }
        y ~ Normal(a + b * standardize(x) + shift[arm], sigma);
        x ~ Normal(m, 1);
        shift[arm] ~ Normal(0, 1).reference(1);
        (a, b, m) ~ Normal(0, 1);
        sigma ~ Gamma(4, 4);
    }
    let x = spaced(8).into_iter().zip(gapped(8, ())).map(|(x, seen)| seen.and(Some(x))).collect();
    let data = Line { y: vec![0.0; 8], x, arm: groups(8, 3) };
    let calibration = assert_calibrated(&data, &[]);
    let names = Vec::from_iter(calibration.rows().iter().map(|row| row.name.as_str()));
    assert_eq!(names, ["shift[0]", "shift[2]", "a", "b", "m", "sigma", "x[1]", "x[5]"]);
    assert!(calibration.rows().iter().all(|row| row.ranks.len() == calibration.simulations()));
}

#[test]
fn parameters_bounded_below_above_and_on_both_sides() {
    model! {
        struct Bounded { y: Vec<f64>, hits: Vec<u32> }
        y ~ Normal(floor + ceiling + between, 2);
        hits ~ Binomial(3, p);
        floor ~ Normal(0, 1).truncated(1..);
        ceiling ~ StudentT(5, 0, 1).truncated(..-1);
        between ~ Flat.truncated(-2..1);
        p ~ Beta(2, 3);
    }
    assert_calibrated(&Bounded { y: vec![0.0; 2], hits: vec![0] }, &["ceiling", "between", "p"]);
}

#[test]
fn bounds_that_depend_on_parameters() {
    model! {
        struct Nested { y: Vec<f64>, z: Vec<f64> }
        y ~ Normal(inner, 1);
        z ~ Normal(over + under, 2);
        inner ~ Uniform(-top, top);
        over ~ Normal(0, 2).truncated(top..);
        under ~ Logistic(0, 1).truncated(..inner);
        top ~ Gamma(3, 2);
    }
    assert_calibrated(&Nested { y: vec![0.0; 2], z: vec![0.0] }, &["inner", "over", "under"]);
}

#[test]
fn ordered_parameters() {
    model! {
        struct Ratings { rating: Vec<Option<u32>>, x: Vec<f64>, wait: Vec<f64> }
        rating ~ OrderedLogistic(b * x, cut);
        wait ~ Mixture([(0.5, Exponential(rate[0])), (0.5, Exponential(rate[1]))]);
        cut ~ Normal(0, 1.5).ordered(3);
        rate ~ Gamma(3, 2).ordered(2);
        b ~ Normal(0, 1);
    }
    let data = Ratings { rating: gapped(8, 1), x: spaced(8), wait: vec![1.0; 3] };
    assert_calibrated(&data, &["cut[2]", "rate[1]", "rating[5]"]);
}

/// Many of the simulations have no row with one of the labels.
#[test]
fn a_simplex() {
    model! {
        struct Diets { diet: Vec<String>, site: Vec<u32> }
        diet ~ Categorical(share[site]);
        share[site][diet] ~ Dirichlet([1, 2, 4]);
    }
    let diet = ["fish", "fruit", "seed", "seed", "fish", "fish"].map(String::from).into();
    let calibration = assert_calibrated(&Diets { diet, site: groups(6, 2) }, &["share[1,fish]"]);
    assert_eq!((calibration.redraws(), calibration.rows().len()), (0, 6));
}

#[test]
fn a_correlation_matrix_over_columns_with_gaps() {
    model! {
        struct Trio { u: Vec<Option<f64>>, v: Vec<f64>, w: Vec<Option<f64>> }
        [u, v, w] ~ MvNormal([m, 0, 0.5 * v], sd = [s, 1, 2], corr = rho);
        rho ~ Lkj(1.2);
        m ~ Normal(0, 1);
        s ~ LogNormal(0, 0.3);
    }
    let w = vec![None, None, Some(0.0), Some(0.0)];
    let data = Trio { u: gapped(4, 0.0), v: vec![0.0; 4], w };
    assert_calibrated(&data, &["rho[0,1]", "rho[1,2]", "u[1]", "w[0]"]);
}

#[test]
fn latent_normal_vectors_that_are_listed() {
    model! {
        struct Cafes { y: Vec<f64>, z: Vec<f64> }
        y ~ Normal(a[row], 0.3);
        z ~ Normal(b[row], 0.5);
        [a[row], b[row]] ~ MvNormal([level, 0], sd = [spread, 1], corr = rho);
        spread ~ LogNormal(0, 0.5);
        rho ~ Lkj(2);
        level ~ Normal(0, 1);
    }
    assert_calibrated(&Cafes { y: vec![0.0; 3], z: vec![0.0; 3] }, &["a[0]", "b[1]", "rho[0,1]"]);
}

#[test]
fn latent_normal_vectors_along_an_axis() {
    model! {
        struct Herds { y: Vec<f64>, cow: Vec<u32>, season: Vec<u32> }
        y ~ Normal(u[cow][season], 0.3);
        u[cow][..] ~ MvNormal(level, sd = spread, corr = rho);
        spread[season] ~ LogNormal(0, 0.5);
        rho ~ Lkj(2);
        level ~ Normal(0, 1);
    }
    let data = Herds { y: vec![0.0; 6], cow: groups(6, 2), season: groups(6, 3) };
    assert_calibrated(&data, &["u[1,2]", "spread[0]", "rho[0,2]"]);
}

#[test]
fn gaussian_processes_latent_and_observed() {
    model! {
        struct Curves { count: Vec<u32>, y: Vec<Option<f64>>, x: Vec<f64> }
        count ~ Poisson(exp(f[row]));
        f[..] ~ MvNormal(0, cov = matern32(x, amplitude, length, 1e-6));
        y ~ MvNormal(0, cov = exp_quad(x, amplitude, length, 0.2));
        (amplitude, length) ~ LogNormal(-0.3, 0.3);
    }
    let data = Curves { count: vec![0; 5], y: gapped(5, 0.0), x: spaced(5) };
    assert_calibrated(&data, &["f[4]", "length", "y[1]"]);
}

#[test]
fn varying_effects_with_an_unknown_scale_and_a_gap_for_a_group() {
    model! {
        struct Schools { y: Vec<f64>, school: Vec<u32>, #[per(school)] budget: Vec<Option<f64>> }
        y ~ Normal(a[school], 1);
        a[school] ~ Normal(m + 0.5 * budget, tau);
        budget ~ Normal(0, 1);
        unseen ~ Normal(m, tau);
        m ~ Normal(0, 1);
        tau ~ Gamma(4, 4);
    }
    let data = Schools { y: vec![0.0; 12], school: groups(12, 4), budget: gapped(12, 0.0) };
    assert_calibrated(&data, &["a[3]", "tau", "unseen", "budget[1]"]);
}

/// The groups' data run from hardly any to plenty, and so their weights from 1 to 0.
#[test]
fn a_funnel_whose_groups_are_centred_to_different_degrees() {
    model! {
        struct Trials { y: Vec<f64>, se: Vec<f64> }
        y ~ Normal(effect[row], se);
        effect[row] ~ Normal(m, tau);
        m ~ Normal(0, 1);
        tau ~ HalfNormal(1);
    }
    let data = Trials { y: vec![0.0; 6], se: vec![0.1, 0.2, 0.5, 1.0, 2.0, 10.0] };
    assert_calibrated(&data, &["effect[0]", "effect[5]", "tau"]);
}

#[test]
fn centring_of_other_families_and_beside_a_reference() {
    model! {
        struct Families { y: Vec<f64>, z: Vec<f64>, count: Vec<u32>, arm: Vec<u32> }
        y ~ Normal(heavy[arm], 0.7);
        z ~ Normal(smooth + sharp, 0.7);
        count ~ Poisson(rate);
        heavy[arm] ~ StudentT(4, m, tau).reference(0);
        smooth ~ Logistic(m, tau);
        sharp ~ Laplace(m, tau);
        rate ~ LogNormal(m, tau);
        m ~ Normal(0, 0.5);
        tau ~ Gamma(4, 6);
    }
    let data = Families { y: vec![0.0; 3], z: vec![0.0; 3], count: vec![0; 3], arm: groups(3, 3) };
    assert_calibrated(&data, &["heavy[2]", "smooth", "sharp", "rate"]);
}

#[test]
fn centring_of_one_level_within_another_and_of_gaps() {
    model! {
        struct Nests { y: Vec<f64>, x: Vec<Option<f64>>, nest: Vec<u32> }
        y ~ Normal(x, 0.7);
        x ~ Normal(a[nest], sigma);
        a[nest] ~ Normal(m, tau);
        m ~ Normal(0, tau);
        (sigma, tau) ~ Gamma(3, 4);
    }
    let x = vec![None, None, None, Some(0.0), None, Some(0.0)];
    assert_calibrated(&Nests { y: vec![0.0; 6], x, nest: groups(6, 3) }, &["m", "a[1]", "x[4]"]);
}

/// Vectors with their own scales stay non-centred. These points are taken out of order.
#[test]
fn normal_vectors_that_the_data_pin_down() {
    model! {
        struct Pinned { y: Vec<f64>, z: Vec<f64>, x: Vec<f64>, side: Vec<u32> }
        y ~ Normal(f[row], 0.2);
        z ~ Normal(u[side][0] + u[side][1] * x, 0.7);
        f[..] ~ MvNormal(m + x, cov = exp_quad(x, amplitude, length, 1e-4));
        u[side][..] ~ MvNormal([m, 0], sd = spread[side], corr = 0.5);
        (amplitude, length, spread[side]) ~ LogNormal(-0.3, 0.3);
        m ~ Normal(0, 1);
    }
    let data = Pinned { y: vec![0.0; 5], z: vec![0.0; 5], x: spaced(5), side: groups(5, 2) };
    assert_calibrated(&data, &["f[2]", "amplitude", "u[1,1]"]);
}

#[test]
fn gaps_that_are_positive_or_bounded() {
    model! {
        struct Doses { y: Vec<f64>, dose: Vec<Option<f64>>, share: Vec<Option<f64>>, debt: Vec<Option<f64>> }
        y ~ Normal(b * ln(dose) + share + debt, 1);
        dose ~ Gamma(shape, 2);
        share ~ Beta(2, shape);
        debt ~ Normal(b, 1).truncated(..0);
        shape ~ LogNormal(1, 0.2);
        b ~ Normal(0, 1);
    }
    let (dose, share, debt) = (gapped(4, 1.0), gapped(4, 0.5), gapped(4, -1.0));
    assert_calibrated(
        &Doses { y: vec![0.0; 4], dose, share, debt },
        &["dose[1]", "share[1]", "debt[1]"],
    );
}

#[test]
fn discrete_gaps_and_a_discrete_parameter() {
    model! {
        struct Mixed {
            y: Vec<f64>,
            smokes: Vec<Option<bool>>,
            #[categories("clay", "loam", "sand")] soil: Vec<Option<String>>,
            visits: Vec<Option<u32>>,
        }
        y ~ Normal(a[soil] + 2 * smokes + doubled, 1);
        smokes ~ Bernoulli(p);
        soil ~ Categorical(share);
        visits ~ ZeroInflated(p, Poisson(1 + smokes));
        doubled ~ Bernoulli(0.3);
        a[soil] ~ Normal(0, 1);
        share[soil] ~ Dirichlet(2);
        p ~ Beta(2, 2);
    }
    let (smokes, soil, visits) = (gapped(6, true), gapped(6, "clay".into()), gapped(6, 0));
    let data = Mixed { y: vec![0.0; 6], smokes, soil, visits };
    assert_calibrated(&data, &["doubled", "smokes[1]", "soil[5]", "visits[1]"]);
}

#[test]
fn a_series_with_gaps_over_a_latent_walk() {
    model! {
        struct River { flow: Vec<Option<f64>> }
        for t in 1.. { flow[t] ~ Normal(level[t] + phi * flow[t - 1], 1); }
        level[0] ~ Normal(0, 1);
        for t in 1.. { level[t] ~ Normal(level[t - 1], 0.5); }
        phi ~ Uniform(-0.5, 0.5);
    }
    assert_calibrated(&River { flow: gapped(7, 2.0) }, &["phi", "level[6]", "flow[5]"]);
}

#[test]
fn centring_of_a_latent_series_with_an_unknown_scale() {
    model! {
        struct Drift { y: Vec<Option<f64>> }
        y ~ Normal(level[row], 0.5);
        level[0] ~ Normal(m, 2 * tau);
        for t in 1.. { level[t] ~ Normal(m + phi * (level[t - 1] - m), tau); }
        m ~ Normal(0, 1);
        phi ~ Beta(4, 2);
        tau ~ Gamma(2, 4);
    }
    assert_calibrated(&Drift { y: gapped(7, 0.0) }, &["tau", "level[0]", "level[6]", "y[5]"]);
}

#[test]
fn a_series_bounded_by_its_earlier_elements() {
    model! {
        struct Wear { y: Vec<f64> }
        y ~ Normal(depth[row], 0.5);
        depth[0] ~ HalfNormal(1);
        for t in 1.. { depth[t] ~ Normal(depth[t - 1], tau).truncated(depth[t - 1]..); }
        tau ~ Gamma(4, 6);
    }
    assert_calibrated(&Wear { y: vec![0.0; 4] }, &["tau", "depth[3]"]);
}

#[test]
fn a_series_through_a_recursion() {
    model! {
        struct Returns { y: Vec<Option<f64>> }
        y ~ Normal(0, s[row]);
        let s[0] = 1;
        for t in 1.. { let s[t] = sqrt(w + v * powi(y[t - 1], 2) + 0.3 * powi(s[t - 1], 2)); }
        w ~ Gamma(4, 4);
        v ~ Beta(2, 6);
    }
    assert_calibrated(&Returns { y: gapped(10, 0.0) }, &["w", "v", "y[9]"]);
}

#[test]
fn censoring_is_simulated_from_its_bounds() {
    model! {
        struct Assay { lead: Vec<Option<f64>>, found: Vec<bool>, limit: Vec<f64>, full: Vec<bool> }
        lead ~ LogNormal(m, s).left_censored(!found, at = limit).right_censored(full, at = 3);
        m ~ Normal(0, 1);
        s ~ Gamma(5, 5);
    }
    let (found, full) = (vec![true; 6], vec![false; 6]);
    let data = Assay { lead: gapped(6, 1.0), found, limit: vec![0.6; 6], full };
    let calibration = assert_calibrated(&data, &["m", "s"]);
    let count = |name| calibration.row(name).unwrap().ranks.len();
    let all = calibration.simulations();
    assert!(count("lead[1]") == all && count("lead[0]") < all * 3 / 4);
}

#[test]
fn a_gap_may_be_the_mark_of_censoring() {
    model! {
        struct Tobit { spent: Vec<Option<f64>> }
        spent ~ Normal(m, 1).left_censored(is_missing(spent), at = 0);
        m ~ Normal(0, 1);
    }
    assert_calibrated(&Tobit { spent: gapped(3, 1.0) }, &["m", "spent[0]"]);
}

#[test]
fn a_selection_model_has_its_gaps_simulated() {
    model! {
        struct Shy { income: Vec<Option<f64>> }
        income ~ Normal(m, 1);
        is_missing(income) ~ Bernoulli(inv_logit(c + 2 * income));
        m ~ Normal(0, 1);
        c ~ Normal(-1, 0.5);
    }
    let calibration = assert_calibrated(&Shy { income: gapped(6, 0.0) }, &["income[0]"]);
    assert!(calibration.row("income[1]").unwrap().ranks.len() < calibration.simulations() * 3 / 4);
}

/// A Poisson mean with a Gamma(2, 1) prior, sampled as its logarithm.
#[derive(Clone)]
struct LogMean {
    count: f64,
    has_jacobian: bool,
}

impl LogDensity for LogMean {
    fn dimension(&self) -> usize {
        1
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (ln_mean, mean) = (position[0], position[0].exp());
        let (prior, likelihood) = (ln_mean - mean, self.count * ln_mean - mean);
        let jacobian = f64::from(self.has_jacobian);
        gradient[0] = (1.0 - mean) + (self.count - mean) + jacobian;
        prior + likelihood + jacobian * ln_mean
    }

    fn name(&self, _: usize) -> String {
        "ln_mean".into()
    }
}

#[test]
fn a_jacobian_left_out_is_caught() {
    let [right, wrong] = [true, false].map(|has_jacobian| {
        let simulate = |seed| {
            let mean = Distribution::Gamma(2.0, 1.0).simulate(1, seed)?[0];
            let count = Distribution::Poisson(mean).simulate(1, seed + 1)?[0];
            Ok((vec![mean.ln()], LogMean { count, has_jacobian }))
        };
        quick().calibrate(SIMULATIONS, simulate).unwrap()
    });
    println!("{right}\n{wrong}");
    assert!(right.p_value() > LEVEL, "{right:#}");
    assert!(!wrong.is_calibrated() && wrong.p_value() < 1e-9, "{wrong:#}");
    assert_eq!(wrong.row("ln_mean").unwrap().fault, Some(Miscalibration::BiasedLow));
    let table = wrong.to_string();
    assert!(["Not calibrated", "ln_mean", "biased low"].iter().all(|part| table.contains(part)));
}

/// Independent normals, each with its mean and sd.
#[derive(Clone)]
struct Normals(Vec<(f64, f64)>);

impl LogDensity for Normals {
    fn dimension(&self) -> usize {
        self.0.len()
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let each = position.iter().zip(gradient).zip(&self.0).map(|((x, slope), (mean, sd))| {
            *slope = (mean - x) / (sd * sd);
            0.5 * *slope * (x - mean)
        });
        each.sum()
    }
}

fn against_standard(nuts: &Nuts, claimed: &[(f64, f64)]) -> lacuna::Result<Calibration> {
    nuts.calibrate(SIMULATIONS, |seed| {
        let truth = Distribution::Normal(0.0, 1.0).simulate(claimed.len(), seed)?;
        Ok((truth, Normals(claimed.into())))
    })
}

#[test]
fn each_fault_is_named() {
    use Miscalibration::{BiasedHigh, BiasedLow, TooNarrow, TooWide};
    let claimed = [(0.6, 1.0), (-9.0, 1.0), (0.0, 0.6), (0.0, 1.6), (0.0, 1.0)];
    let calibration = against_standard(&quick(), &claimed).unwrap();
    println!("{calibration}");
    let rows = calibration.rows();
    let faults = Vec::from_iter(rows[..4].iter().map(|row| row.fault));
    assert_eq!(faults, [BiasedHigh, BiasedLow, TooNarrow, TooWide].map(Some));
    assert!((rows[0].bias - 0.6).abs() < 0.25 && (rows[3].width - 1.6).abs() < 0.3);
    assert!(rows[4].p_value > LEVEL && format!("{calibration:#}").contains("x[4]"));
}

/// Two unit normals at -20 and 20, too far apart for a chain to cross.
#[derive(Clone)]
struct TwoModes;

impl LogDensity for TwoModes {
    fn dimension(&self) -> usize {
        1
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        Normals(vec![(20f64.copysign(position[0]), 1.0)]).log_density(position, gradient)
    }
}

#[test]
fn refused_fits_are_counted_and_ranked() {
    let simulate = |seed| Ok((Distribution::Normal(20.0, 1.0).simulate(1, seed)?, TwoModes));
    let calibration =
        quick().chains(6).warmup(50).draws(50).calibrate(SIMULATIONS, simulate).unwrap();
    assert!(calibration.failed_fits() > SIMULATIONS / 2, "{calibration}");
    assert_eq!(calibration.rows()[0].ranks.len(), SIMULATIONS);
    assert!(calibration.to_string().contains("fit(s) were refused"));
}

model! {
    struct Counts { count: Vec<Option<u32>>, lowest: f64 = -1.0 }
    count ~ Poisson(mean);
    mean ~ Uniform(lowest, lowest + 4);
}

#[test]
fn the_seed_alone_decides_the_ranks() {
    let data = Counts { count: gapped(3, 1), lowest: 0.0 };
    let [one, two] = [1, 2].map(|threads| data.calibrate(&quick().threads(threads), 20).unwrap());
    assert_eq!(one.rows(), two.rows());
    assert_ne!(one.rows(), data.calibrate(&quick().seed(2), 20).unwrap().rows());
}

#[test]
fn a_truth_without_density_is_drawn_again_and_reported() {
    let calibration = assert_calibrated(&Counts { count: gapped(3, 1), lowest: -1.0 }, &["mean"]);
    // The redraws before each success are geometric, with mean 1/3 and variance 4/9.
    let all = calibration.simulations() as f64;
    assert!((calibration.redraws() as f64 - all / 3.0).abs() < 3.75 * (all * 4.0 / 9.0).sqrt());
    assert!(calibration.to_string().contains("`count[0]` has an argument outside its range"));

    let never = Counts { count: gapped(3, 1), lowest: -5.0 }.calibrate(&quick(), 20);
    assert_mentions(&never.unwrap_err(), &["in a row", "count ~ Poisson(mean)"]);
}

#[test]
fn bad_settings_and_bad_simulations_are_errors() {
    let data = Counts { count: gapped(3, 1), lowest: 0.0 };
    assert_mentions(&data.calibrate(&quick(), 0).unwrap_err(), &["`simulations`", "20"]);
    assert_mentions(&data.calibrate(&quick(), usize::MAX).unwrap_err(), &["`simulations`"]);
    assert_mentions(&data.calibrate(&quick().threads(0), 20).unwrap_err(), &["`threads`"]);
    let short = quick().calibrate(20, |_| Ok((vec![0.0], Normals(vec![(0.0, 1.0); 2]))));
    assert_mentions(&short.unwrap_err(), &["2 finite number(s)"]);
    let undefined = against_standard(&quick(), &[(f64::NAN, 1.0)]);
    assert_mentions(&undefined.unwrap_err(), &["gave no draws", "no starting point"]);
}

#[test]
fn an_improper_prior_is_named() {
    model! {
        struct Vague { y: Vec<f64> }
        y ~ Normal(0, sigma);
        sigma ~ Flat.truncated(0..top);
        top ~ Exponential(1);
    }
    let error = Vague { y: vec![0.0] }.calibrate(&quick(), 20).unwrap_err();
    assert_mentions(&error, &["`sigma`", "improper"]);
}

#[test]
fn censoring_that_cannot_be_simulated_is_refused() {
    macro_rules! refusal {
        ($($statements:tt)*) => {{
            model! {
                struct Waits { days: Vec<f64>, open: Vec<bool> }
                rate ~ Exponential(1);
                $($statements)*
            }
            Waits { days: vec![1.0], open: vec![false] }.calibrate(&quick(), 20).unwrap_err()
        }};
    }
    let own = refusal!(days ~ Exponential(rate).right_censored(open););
    assert_mentions(&own, &["`days`", "its own bound", "`at`"]);
    let moving = refusal!(days ~ Exponential(1).right_censored(open, at = rate););
    assert_mentions(&moving, &["depends on an unknown"]);
    let formula = refusal!(days ~ Exponential(rate).right_censored(open == 1, at = 2););
    assert_mentions(&formula, &["a `bool` column"]);
    let shared = refusal!(days ~ Exponential(rate + open).right_censored(open, at = 2););
    assert_mentions(&shared, &["another part in the model"]);

    model! {
        struct Twice { y: Vec<f64>, low: Vec<bool>, high: Vec<bool> }
        y ~ Normal(m, 1).left_censored(low, at = 1).right_censored(high, at = -1);
        m ~ Normal(0, 1);
    }
    let twice = Twice { y: vec![0.0], low: vec![false], high: vec![false] };
    assert_mentions(&twice.calibrate(&quick(), 20).unwrap_err(), &["`y[0]` overlap"]);
}
