//! The sampler on hand-written densities, and its settings.

use lacuna::prelude::*;

use crate::agreement::{assert_correlation, assert_mean, assert_posterior};
use crate::{assert_mentions, nuts, published_milk};

/// A normal chain: each coordinate over its scale has sd 1 and this correlation with the next.
#[derive(Clone)]
struct Autoregressive {
    scales: Vec<f64>,
    correlation: f64,
    locals: usize,
}

impl Autoregressive {
    /// With scales from 1e-4 to 1e4.
    fn new(dimension: usize, correlation: f64, locals: usize) -> Self {
        Self {
            scales: (0..dimension).map(|at| 10f64.powi(at as i32 % 9 - 4)).collect(),
            correlation,
            locals,
        }
    }

    #[track_caller]
    fn assert_sampled(&self, nuts: &Nuts) -> Diagnostics {
        let posterior = nuts.sample(self).unwrap();
        let whitened =
            |at: usize| posterior.draws(&self.name(at)).unwrap().map(|x| x / self.scales[at]);
        for at in 0..self.dimension() {
            assert_posterior(&whitened(at), 0.0, 1.0);
            if at > 0 {
                assert_correlation(&whitened(at - 1), &whitened(at), (0.0, 1.0), self.correlation);
            }
        }
        posterior.diagnostics()
    }
}

impl LogDensity for Autoregressive {
    fn dimension(&self) -> usize {
        self.scales.len()
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let z = |at: usize| position[at] / self.scales[at];
        let (rho, precision) = (self.correlation, (1.0 - self.correlation.powi(2)).recip());
        let mut total = -z(0).powi(2) / 2.0;
        gradient[0] = -z(0) / self.scales[0];
        for at in 1..position.len() {
            let innovation = z(at) - rho * z(at - 1);
            total -= precision * innovation.powi(2) / 2.0;
            gradient[at] = -precision * innovation / self.scales[at];
            gradient[at - 1] += precision * innovation * rho / self.scales[at - 1];
        }
        total
    }

    fn locals(&self) -> usize {
        self.locals
    }
}

/// One coordinate, from a function that gives the log density and its slope.
#[derive(Clone)]
struct Curve(fn(f64) -> (f64, f64));

impl LogDensity for Curve {
    fn dimension(&self) -> usize {
        1
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let value;
        (value, gradient[0]) = self.0(position[0]);
        value
    }
}

#[test]
fn every_metric_samples_a_badly_scaled_normal_on_every_instruction_set() {
    for set in InstructionSet::available() {
        let nuts = nuts().instruction_set(set);
        for metric in [Metric::Diagonal, Metric::Dense] {
            Autoregressive::new(11, 0.6, 0).assert_sampled(&nuts.clone().metric(metric));
        }
        Autoregressive::new(61, 0.5, 43).assert_sampled(&nuts);
    }
}

#[test]
fn a_dense_metric_straightens_a_narrow_ridge() {
    let ridge = Autoregressive::new(5, 0.9999, 0).assert_sampled(&nuts().metric(Metric::Dense));
    let round = Autoregressive::new(5, 0.0, 0).assert_sampled(&nuts().metric(Metric::Dense));
    assert!(ridge.gradients() < 2 * round.gradients(), "{ridge:?} against {round:?}");
}

#[test]
fn a_long_run_shows_no_bias_in_a_skewed_density() {
    // The logarithm of an exponential variable.
    let posterior = nuts().draws(200_000).sample(&Curve(|x| (x - x.exp(), 1.0 - x.exp()))).unwrap();
    let x = posterior.draws("x[0]").unwrap().map(f64::exp);
    assert_posterior(&x, 1.0, 1.0);
    assert_mean(&x.map(|x| f64::from(x < 0.01)), -(-0.01f64).exp_m1());
}

#[test]
fn the_step_size_follows_the_target() {
    let at = |target| {
        nuts().target_accept(target).sample(&Autoregressive::new(30, 0.0, 0)).unwrap().diagnostics()
    };
    let (bold, careful) = (at(0.75), at(0.95));
    assert!(
        (bold.acceptance() - 0.75).abs() < 0.1 && (careful.acceptance() - 0.95).abs() < 0.03,
        "{bold:?} {careful:?}"
    );
    assert!(careful.step_sizes()[0] < bold.step_sizes()[0]);
}

#[test]
fn divergences_are_recorded_and_reported() {
    let walled = Curve(|x| (if x < 2.3 { -x * x / 2.0 } else { f64::NAN }, -x));
    let posterior = nuts().sample(&walled).unwrap();
    let divergences = posterior.diagnostics().divergences();
    assert!(divergences > 10 && posterior.draws("x[0]").unwrap().quantile(1.0) < 2.3);
    assert!(
        posterior.summary().to_string().contains(&format!("{divergences} of 4000 draws diverged"))
    );
}

#[test]
fn many_divergences_are_an_error() {
    let narrow = Curve(|x| (if x.abs() < 0.5 { -x * x / 2.0 } else { f64::NEG_INFINITY }, -x));
    let error = nuts().sample(&narrow).unwrap_err();
    assert_mentions(&error, &["diverged", "target_accept"]);
    assert!(error.posterior().unwrap().diagnostics().divergences() > 400);
}

#[test]
fn the_depth_limit_bounds_the_work_and_is_reported() {
    let posterior = nuts()
        .max_depth(2)
        .warmup(100)
        .metric(Metric::Diagonal)
        .sample(&Autoregressive::new(3, 0.7, 0))
        .unwrap();
    assert!(posterior.diagnostics().depth_limits() > 0);
    assert!((4 * 1100..4 * 1100 * 4).contains(&posterior.diagnostics().gradients()));
    assert!(posterior.summary().to_string().contains("reached the depth limit"));
}

#[test]
fn warm_up_is_as_long_as_asked_or_as_needed() {
    let warmups =
        |nuts: Nuts, density| nuts.sample(&density).unwrap().diagnostics().warmups().to_vec();
    for asked in [0, 7, 33, 700] {
        assert_eq!(
            warmups(nuts().warmup(asked).draws(5), Autoregressive::new(3, 0.0, 0)),
            [asked; 4]
        );
    }
    let easy = warmups(nuts(), Autoregressive::new(3, 0.0, 0));
    let hard = warmups(nuts().metric(Metric::Diagonal), Autoregressive::new(20, 0.999, 0));
    assert!(
        easy.iter().all(|&easy| easy < 200 && hard.iter().all(|&hard| hard > easy)),
        "{easy:?} {hard:?}"
    );
}

#[test]
fn sampling_goes_on_until_the_ess_or_the_cap() {
    let (density, nuts) =
        (Autoregressive::new(4, 0.9, 0), nuts().draws(100).metric(Metric::Diagonal));
    let first = nuts.sample(&density).unwrap().draws("x[0]").unwrap();
    let longer = nuts.clone().until_ess(3000).sample(&density).unwrap();
    let summary = longer.summary();
    let least = summary.rows().iter().map(|row| row.ess_bulk.min(row.ess_tail)).reduce(f64::min);
    assert!(
        (3000.0..6000.0).contains(&least.unwrap()) && summary.trouble().is_empty(),
        "{summary}"
    );
    assert_eq!(longer.draws("x[0]").unwrap().values()[..100], first.values()[..100]);

    let capped = nuts.until_ess(3000).max_draws(250).sample(&density).unwrap();
    assert_eq!(capped.draws("x[0]").unwrap().values().len(), 1000);
    assert!(
        capped.summary().to_string().contains("stopped at `max_draws` with ESS still under 3000")
    );
}

/// The last coordinate is the log variance of the others, with this sd.
#[derive(Clone)]
struct Funnel(f64);

impl LogDensity for Funnel {
    fn dimension(&self) -> usize {
        41
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (v, prior) = (position[40], self.0.powi(-2));
        let squares = position[..40].iter().map(|x| x * x).sum::<f64>() / v.exp();
        gradient.iter_mut().zip(position).for_each(|(slope, x)| *slope = -x / v.exp());
        gradient[40] = squares / 2.0 - 20.0 - prior * v;
        -squares / 2.0 - 20.0 * v - prior * v * v / 2.0
    }
}

#[test]
fn low_energy_mixing_is_reported_with_its_cause() {
    let words = |sd| nuts().draws(4000).sample(&Funnel(sd)).unwrap().summary().to_string();
    let (wide, narrow) = (words(1.0), words(0.1));
    assert!(wide.contains("E-BFMI is low") && wide.contains("most of all in `x[40]`"), "{wide}");
    assert!(!narrow.contains("Warning"), "{narrow}");
}

#[test]
fn thousands_of_healthy_unknowns_raise_no_warning() {
    let posterior = nuts().sample(&Autoregressive::new(3000, 0.0, 3000)).unwrap();
    assert_eq!(posterior.summary().trouble(), [] as [String; 0]);
}

#[test]
fn hopeless_densities_are_errors() {
    assert_mentions(
        &nuts().sample(&Curve(|_| (f64::NAN, 0.0))).unwrap_err(),
        &["no starting point"],
    );
    assert_mentions(&nuts().sample(&Curve(|_| (0.0, 0.0))).unwrap_err(), &["`x[0]`"]);
    assert_mentions(&nuts().sample(&Curve(|x| (x, 1.0))).unwrap_err(), &["`x[0]`"]);
}

#[test]
fn a_chain_depends_only_on_the_seed_and_its_index() {
    let slopes = |nuts: Nuts| {
        published_milk().sample(&nuts).unwrap().draws(crate::milk::Milk::b_n).values().to_vec()
    };
    let all_cores = slopes(nuts());
    for threads in [1, 2, 3, 64] {
        assert_eq!(slopes(nuts().threads(threads)), all_cores);
    }
    assert_eq!(slopes(nuts().chains(2)), all_cores[..2000]);
    assert_eq!(slopes(nuts().chains(1).draws(300)), all_cores[..300]);
    assert_ne!(all_cores[..1000], all_cores[1000..2000]);
    assert_ne!(slopes(nuts().seed(2)), all_cores);
}

#[test]
fn a_random_seed_is_recorded_and_shown() {
    let density = Autoregressive::new(2, 0.0, 0);
    let [first, second] = [(); 2].map(|()| Nuts::default().sample(&density).unwrap());
    assert_ne!(first.seed(), second.seed());
    assert!(first.summary().to_string().contains(&format!("seed {}", first.seed())));
    let again = Nuts::default().seed(first.seed()).sample(&density).unwrap();
    assert_eq!(again.draws("x[1]").unwrap().values(), first.draws("x[1]").unwrap().values());
}

#[test]
fn short_runs_work_and_say_that_they_are_short() {
    for (chains, warmup, draws) in [(1, 0, 1), (1, 1, 3), (2, 9, 4), (4, 10, 9), (4, 150, 25)] {
        let fit =
            published_milk().sample(&nuts().chains(chains).warmup(warmup).draws(draws)).unwrap();
        assert_eq!(fit.draws(crate::milk::Milk::a).values().len(), chains * draws);
        assert!(fit.summary().to_string().contains("Warning: ESS"));
    }
}

#[test]
fn settings_out_of_range_are_refused_at_once() {
    let refused = |nuts: Nuts, dimension, part| {
        assert_mentions(
            &nuts.sample(&Autoregressive::new(dimension, 0.0, 0)).unwrap_err(),
            &[part],
        );
    };
    refused(nuts().chains(0), 1, "`chains`");
    refused(nuts().chains(usize::MAX), 1, "`chains`");
    refused(nuts().draws(0), 1, "`draws`");
    refused(nuts().warmup(usize::MAX), 1, "`warmup`");
    refused(nuts().threads(0), 1, "`threads`");
    refused(nuts().max_depth(31), 1, "`max_depth`");
    refused(nuts().target_accept(1.0), 1, "`target_accept`");
    refused(nuts().target_accept(f64::NAN), 1, "`target_accept`");
    refused(nuts().draws(1_000_000_000), 100, "memory");
    refused(nuts().metric(Metric::Dense), 2001, "dense metric");
    refused(nuts(), 0, "nothing to sample");
}

#[test]
fn a_long_run_writes_nothing_when_piped() {
    if std::env::var_os("LACUNA_TEST_CHILD").is_some() {
        let slow = Curve(|x| {
            std::thread::sleep(std::time::Duration::from_millis(5));
            (-x * x / 2.0, -x)
        });
        // At least one gradient for each of 250 iterations is more than a second.
        nuts().chains(1).warmup(50).draws(200).sample(&slow).unwrap();
        return;
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["a_long_run_writes_nothing_when_piped", "--nocapture"])
        .env("LACUNA_TEST_CHILD", "1")
        .output()
        .unwrap();
    let [stdout, stderr] =
        [child.stdout, child.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(stdout.contains("1 passed") && !stdout.contains("sampling"), "{stdout}");
    assert_eq!(stderr, "");
}
