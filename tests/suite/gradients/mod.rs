//! Generated densities and gradients against the same models written out on dual numbers.

mod twin;

use lacuna::prelude::*;
use num_dual::{Dual64, DualNum};

use crate::milk::Milk;
use twin::*;

#[test]
fn milk() {
    let data = |c: &mut Columns| Milk {
        kcal: c.reals(0.4..1.0),
        mass: c.reals(0.1..90.0),
        neocortex: c.incomplete(0.5..0.8),
    };
    assert_matches(data, |data, t| {
        let [b_n, b_m, g_m] = ["b_n", "b_m", "g_m"].map(|name| t.coefficient(name));
        let (a, a_n, sigma, sigma_n) =
            (t.real("a"), t.real("a_n"), t.positive("sigma"), t.positive("sigma_n"));
        t.total += normal(a, 0.0, 100.0)
            + normal(a_n, 0.5, 1.0)
            + half_cauchy(sigma, 1.0)
            + half_cauchy(sigma_n, 1.0);
        for (row, neocortex) in
            t.fill("neocortex", &data.neocortex, Twin::real).into_iter().enumerate()
        {
            let ln_mass = data.mass[row].ln();
            t.total += normal(data.kcal[row], a + b_n * neocortex + b_m * ln_mass, sigma);
            t.total += normal(neocortex, a_n + g_m * ln_mass, sigma_n);
        }
    });
}

model! {
    struct Gaps { p: Vec<Option<f64>>, q: Vec<Option<f64>>, r: Vec<Option<f64>>, u: Vec<Option<f64>>, y: Vec<Option<f64>> }

    y ~ Normal(a * ln(p) + sqrt(q) * r, u + s);
    p ~ LogNormal(a, s);
    q ~ HalfNormal(p);
    r ~ Exponential(s * q);
    u ~ HalfCauchy(exp(a * r));
    a ~ Normal(0, 1);
    s ~ LogNormal(a, 2);
}

#[test]
fn cells_on_every_support_that_depend_on_one_another() {
    let data = |c: &mut Columns| {
        let [p, q, r, u, y] = [(); 5].map(|()| c.incomplete(0.2..2.0));
        Gaps { p, q, r, u, y }
    };
    assert_matches(data, |data, t| {
        let (a, s) = (t.coefficient("a"), t.positive("s"));
        t.total += log_normal(s, a, 2.0);
        let columns = [("p", &data.p), ("q", &data.q), ("r", &data.r), ("u", &data.u)];
        let [p, q, r, u] = columns.map(|(name, column)| t.fill(name, column, Twin::positive));
        for (at, y) in t.fill("y", &data.y, Twin::real).into_iter().enumerate() {
            t.total += normal(y, a * p[at].ln() + q[at].sqrt() * r[at], u[at] + s)
                + log_normal(p[at], a, s);
            t.total += half_normal(q[at], p[at])
                + exponential(r[at], s * q[at])
                + half_cauchy(u[at], (a * r[at]).exp());
        }
    });
}

model! {
    struct Links { x: Vec<Option<f64>>, e: Vec<bool>, f: Vec<bool>, g: Vec<bool>, h: Vec<u32>, k: Vec<u32>, exposure: Vec<f64> }

    let eta = a + b * x;
    let logit(p_e) = eta;
    let probit(p_f) = 2 * eta;
    let cloglog(p_g) = eta;
    let ln(rate) = eta;
    e ~ Bernoulli(p_e);
    f ~ Bernoulli(p_f);
    g ~ Bernoulli(p_g);
    h ~ Bernoulli(p_e * p_f);
    k ~ Poisson(exposure * rate);
    (a, b, x) ~ Normal(0, 1);
}

#[test]
fn every_link() {
    let data = |c: &mut Columns| Links {
        x: c.incomplete(-1.0..1.0),
        e: c.flags(),
        f: c.flags(),
        g: c.flags(),
        h: c.flags().into_iter().map(u32::from).collect(),
        k: c.counts(),
        exposure: c.reals(0.5..3.0),
    };
    assert_matches(data, |data, t| {
        let (a, b) = (t.coefficient("a"), t.coefficient("b"));
        for (at, x) in t.fill("x", &data.x, Twin::real).into_iter().enumerate() {
            let eta = a + b * x;
            let (p_e, p_f) = (inv_logit(eta), normal_cdf(eta * 2.0));
            t.total += bernoulli(data.e[at], p_e)
                + bernoulli(data.f[at], p_f)
                + bernoulli(data.h[at] == 1, p_e * p_f);
            t.total += bernoulli(data.g[at], -(-eta.exp()).exp() + 1.0);
            t.total += poisson(data.k[at], eta.exp() * data.exposure[at]) + normal(x, 0.0, 1.0);
        }
    });
}

model! {
    struct Functions { y: Vec<f64>, x: Vec<f64>, dose: Vec<u32>, treated: Vec<bool>, power: u32 = 3, shift: f64 = -2, on: bool = true }

    let curve = powf(dose, h) / (h + dose) + sqrt(h * dose) - abs(a - x) * treated;
    let bend = powi(x - a, power) + powi(b * x + 4, -2) + logit(inv_logit(a * x) / 2);
    let step = if on && (x > a || !treated) { b * shift } else if dose != 0 { b * ln(dose) } else { -a };
    y ~ Normal(curve + bend + step, exp(b * x) / h);
    (a, b) ~ Normal(0, 1);
    h ~ HalfNormal(-shift);
}

#[test]
fn every_function_and_condition() {
    let data = |c: &mut Columns| Functions {
        y: c.reals(-1.0..1.0),
        x: c.reals(-1.0..1.0),
        dose: c.counts(),
        treated: c.flags(),
        ..Functions::default()
    };
    assert_matches(data, |data, t| {
        let (a, b, h) = (t.coefficient("a"), t.coefficient("b"), t.positive("h"));
        t.total += half_normal(h, 2.0);
        for (at, &x) in data.x.iter().enumerate() {
            let (dose, treated, zero) =
                (f64::from(data.dose[at]), data.treated[at], Dual64::from(0.0));
            let response = if dose > 0.0 {
                (h * dose.ln()).exp() / (h + dose) + (h * dose).sqrt()
            } else {
                zero
            };
            let curve = response - ((a - x) * (a - x)).sqrt() * f64::from(treated);
            let half = inv_logit(a * x) / 2.0;
            let bend = (-a + x).powi(3) + (b * x + 4.0).powi(-2) + (half / (-half + 1.0)).ln();
            let step = match () {
                () if x > a.re || !treated => b * -2.0,
                () if dose != 0.0 => b * dose.ln(),
                () => -a,
            };
            t.total += normal(data.y[at], curve + bend + step, (b * x).exp() / h);
        }
    });
}

model! {
    struct Apart { y: Vec<Option<f64>>, k: Vec<u32>, t: Vec<bool>, z: Vec<Option<f64>>, once: f64 = 0.3 }

    (y, once) ~ Normal(a, s);
    k ~ Poisson(s);
    t ~ Bernoulli(inv_logit(a));
    z ~ Exponential(s);
    a ~ Normal(0, 1);
    s ~ Exponential(2);
}

#[test]
fn columns_that_never_meet_have_their_own_lengths() {
    let data = |c: &mut Columns| {
        let (y, k, t, z) = (c.incomplete(-1.0..1.0), c.counts(), c.flags(), c.incomplete(0.0..1.0));
        Apart {
            y,
            k: k[c.rows / 2..].into(),
            t: t[c.rows / 3..].into(),
            z: z[c.rows / 4..].into(),
            ..Apart::default()
        }
    };
    assert_matches(data, |data, t| {
        let (a, s) = (t.coefficient("a"), t.positive("s"));
        let (y, z) = (t.fill("y", &data.y, Twin::real), t.fill("z", &data.z, Twin::positive));
        t.total += exponential(s, 2.0) + normal(0.3, a, s);
        t.total += y.into_iter().map(|y| normal(y, a, s)).sum::<Dual64>();
        t.total += data.k.iter().map(|&k| poisson(k, s)).sum::<Dual64>();
        t.total += data.t.iter().map(|&flag| bernoulli(flag, inv_logit(a))).sum::<Dual64>();
        t.total += z.into_iter().map(|z| exponential(z, s)).sum::<Dual64>();
    });
}

model! {
    struct Standardized { y: Vec<f64>, x: Vec<Option<f64>> }

    y ~ Normal(b * standardize(ln(x)), 1);
    x ~ LogNormal(b, 1);
    b ~ Normal(0, 1);
}

#[test]
fn standardize_uses_the_observed_cells() {
    let data = |c: &mut Columns| Standardized {
        y: [c.reals(-1.0..1.0), vec![0.0; 2]].concat(),
        x: [vec![Some(0.5), Some(3.0)], c.incomplete(0.5..3.0)].concat(),
    };
    assert_matches(data, |data, t| {
        let observed: Vec<f64> = data.x.iter().flatten().map(|x| x.ln()).collect();
        let mean = observed.iter().sum::<f64>() / observed.len() as f64;
        let variance =
            observed.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (observed.len() - 1) as f64;
        let b = t.coefficient("b");
        for (x, &y) in t.fill("x", &data.x, Twin::positive).into_iter().zip(&data.y) {
            t.total +=
                normal(y, b * (x.ln() - mean) / variance.sqrt(), 1.0) + log_normal(x, b, 1.0);
        }
    });
}
