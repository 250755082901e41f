//! The few models that these tests share.

use lacuna::prelude::*;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

model! {
    /// With every type and mark, and an unknown of every treatment. The files of old formats are fits
    /// of it, so it must not change.
    pub struct Study {
        y: Vec<Option<f64>>,
        #[column = "dose.mg"] dose: Vec<Option<f64>>,
        age: Vec<f64>,
        #[true_if = "2"] smokes: Vec<Option<bool>>,
        #[categories("low", "mid", "high")] grade: Vec<Option<String>>,
        #[levels(clinic)] site: Vec<String>,
        #[levels(clinic)] referrer: Vec<String>,
        #[per(site)] beds: Vec<u32>,
        #[columns("x0", "x1")] x: Matrix,
        #[label] name: Vec<String>,
        slope_sd: f64 = 1.0,
    }

    y ~ Normal(mu, sigma);
    let mu = a[site] - a[referrer] + dot([dose, 2 * smokes], g) + dot(x, beta) + h[grade] + curve;
    let curve = c * standardize(age) + d * standardize(age * age) + self::gentle(beds, e);
    dose ~ Normal(0, 1);
    smokes ~ Bernoulli(0.4);
    grade ~ Categorical(share);
    share[grade] ~ Dirichlet(2);
    a[clinic] ~ Normal(0, tau);
    g[..] ~ Normal(0, slope_sd);
    beta[..] ~ Normal(0, 1);
    h[grade] ~ Normal(0, 1);
    (c, d, e) ~ Normal(0, 1);
    (sigma, tau) ~ LogNormal(0, 0.3);
}

model! {
    /// The same model, as someone else might write it.
    pub struct Respelt {
        #[label] name: Vec<String>,
        slope_sd: f64 = 5.0,
        #[columns("x0", "x1")] x: Matrix,
        #[levels(clinic)] referrer: Vec<String>,
        #[levels(clinic)] site: Vec<String>,
        #[per(site)] beds: Vec<u32>,
        #[categories("low", "mid", "high")] grade: Vec<Option<String>>,
        #[true_if = "2"] smokes: Vec<Option<bool>>,
        age: Vec<f64>,
        #[column = "dose.mg"] dose: Vec<Option<f64>>,
        y: Vec<Option<f64>>,
    }

    // Priors first.
    tau ~ LogNormal(0.0, 0.30);
    sigma ~ LogNormal(0, 3e-1);
    (e, d, c) ~ Normal(0., 1.0);
    h[grade] ~ Normal(0, 1);
    beta[..] ~ Normal(0, 1);
    g[..] ~ Normal(0, (slope_sd));
    a[clinic] ~ Normal(0, tau);
    share[grade] ~ Dirichlet(2.0);
    grade ~ Categorical(share);
    smokes ~ Bernoulli(0.4);
    dose ~ Normal(0, 1);
    let curve = (c * standardize(age)) + (d * standardize(age * age)) + self::gentle(beds, e);
    /// The linear predictor.
    let mu = (a[site] - a[referrer])
        + dot([dose, 2.0 * smokes], g)
        + dot(x, beta) + h[grade] + curve;
    y ~ Normal(mu, sigma);
}

fn gentle<D: DualNum<Primitive = f64> + Copy>(size: D, slope: D) -> D {
    slope * (size * 0.01).tanh()
}

pub fn study() -> Study {
    let text = "\
        y,dose.mg,age,smokes,grade,site,referrer,beds,x0,x1,name
        1.2,0.5,31,2,low,A,\"B,C\",20,0.1,1,Ada
        0.3,NA,45,1,mid,A,D,20,-0.4,0,Bo
        NA,1.1,62,NA,high,\"B,C\",A,55,0.9,1,Cy
        -0.8,-0.7,28,1,NA,\"B,C\",D,55,0.3,0,Di
        2.1,0.2,53,NA,high,D,A,90,-1.2,1,Eli
        0.6,-1.3,39,2,mid,D,\"B,C\",90,0.7,0,Flo
        -0.1,0.9,71,1,low,A,D,20,0.0,1,Gus
        0.9,0.4,48,2,high,\"B,C\",A,55,1.5,0,Hal";
    let text = Vec::from_iter(text.lines().map(str::trim)).join("\n");
    Study { slope_sd: 0.5, ..crate::support::read(text).unwrap() }
}

model! {
    /// On a grid, with censored cells and a density of its own. It too has a file of each format.
    pub struct Visits {
        patient: Vec<String>,
        visit: Vec<u32>,
        #[grid(patient, visit)] score: Vec<Option<f64>>,
        #[per(patient)] lead: Vec<f64>,
        #[per(patient)] below: Vec<bool>,
        #[per(patient)] wait: Vec<f64>,
    }

    score ~ Normal(a[visit] + b * lead + 0.5 * lag(score, first = 0), 1);
    lead ~ LogNormal(0, 1).left_censored(below);
    if !below {
        wait ~ Custom(self::log_density, b);
    }
    let last = mean(score, where = visit == 3);
    (a[visit], b) ~ Normal(0, 1);
}

fn log_density<D: DualNum<Primitive = f64> + Copy>(wait: D, ln_rate: D) -> D {
    ln_rate - wait * ln_rate.exp() * STRETCH.get()
}

pub fn visits() -> Visits {
    let text = "patient,visit,score,lead,below,wait\nQ,1,0.2,0.5,1,2\nQ,3,1.4,0.5,1,2\n\
                P,1,-0.3,1.7,0,0.6\nP,2,NA,1.7,0,0.6\nP,3,0.8,1.7,0,0.6\nR,1,1.1,0.9,0,1.3\n";
    crate::support::read(text).unwrap()
}

model! {
    /// Its chains learn weights of centring, warps and modes to jump between, and its function does
    /// what a test tells it to.
    pub struct Hooked { y: Vec<f64>, x: Vec<Option<f64>>, d: Vec<Option<bool>>, g: Vec<u32>, z: Vec<Option<f64>> }
    y ~ Normal(0.05 * x, 1);
    x ~ Normal(20 * d, 1 + d);
    d ~ Bernoulli(0.5);
    z ~ Normal(a[g] + bent, 1);
    let bent = self::hooked(c);
    a[g] ~ Normal(0, tau);
    c ~ Normal(0, 1);
    tau ~ HalfNormal(1);
}

pub fn hooked_data() -> Hooked {
    Hooked {
        y: vec![0.0, 1.0, 2.0, 0.0, 1.0],
        x: vec![None, Some(20.0), None, None, Some(0.5)],
        d: vec![None, None, None, Some(false), Some(false)],
        g: vec![1, 1, 2, 3, 3],
        z: vec![Some(0.3), Some(1.1), Some(-0.8), None, Some(2.0)],
    }
}

thread_local! {
    /// Runs at each call of [`hooked`] on this thread.
    pub static HOOK: RefCell<Box<dyn FnMut()>> = RefCell::new(Box::new(|| ()));
    pub static STRETCH: Cell<f64> = const { Cell::new(1.0) };
}

/// For every thread.
pub static IS_SLOW: AtomicBool = AtomicBool::new(false);
pub static SLOW_CALLS: AtomicUsize = AtomicUsize::new(0);

fn hooked<D: DualNum<Primitive = f64> + Copy>(c: D) -> D {
    if IS_SLOW.load(Ordering::Relaxed) {
        SLOW_CALLS.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(Duration::from_micros(100));
    }
    HOOK.with_borrow_mut(|hook| hook());
    c.tanh() * STRETCH.get()
}

/// A flag that is set after so many calls on this thread.
pub fn flag_after(mut calls: usize) -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let own = flag.clone();
    HOOK.set(Box::new(move || {
        calls = calls.saturating_sub(1);
        own.store(calls == 0, Ordering::Relaxed);
    }));
    flag
}

/// Many locals that all move with one global, for which warm-up learns directions and takes steps of
/// two stages.
#[derive(Clone)]
pub struct Wide {
    pub centre: f64,
}

impl LogDensity for Wide {
    fn dimension(&self) -> usize {
        129
    }

    fn locals(&self) -> usize {
        128
    }

    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        HOOK.with_borrow_mut(|hook| hook());
        let global = position[128];
        let mut total = -(global - self.centre).powi(2) / 2.0;
        gradient[128] = self.centre - global;
        for at in 0..128 {
            let apart = position[at] - global;
            (gradient[at], total) = (-apart, total - apart * apart / 2.0);
            gradient[128] += apart;
        }
        total
    }
}

/// Short, and on the calling thread, where the hook is.
pub fn brief() -> Nuts {
    Nuts::default().seed(1).chains(2).draws(100).threads(1)
}

pub fn bits(draws: &Draws) -> Vec<u64> {
    draws.values().iter().map(|value| value.to_bits()).collect()
}

/// In every draw, by name, and in every statistic of the sampler.
#[track_caller]
pub fn assert_same(found: &Posterior, expected: &Posterior) {
    assert_eq!(found.names(), expected.names());
    for name in expected.names() {
        let [found, expected] = [found, expected].map(|own| bits(&own.draws(name).unwrap()));
        assert!(found == expected, "the draws of {name} differ");
    }
    assert_eq!(format!("{:?}", found.diagnostics()), format!("{:?}", expected.diagnostics()));
    assert_eq!(found.settings().to_string(), expected.settings().to_string());
}
