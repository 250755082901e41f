//! The models of the reference cases, each as its `model.md` states it.

use lacuna::prelude::*;

model! {
    pub struct MilkMcar { kcal: Vec<f64>, mass: Vec<f64>, neocortex: Vec<Option<f64>> }

    kcal ~ Normal(a + b_n * neocortex + b_m * ln(mass), sigma);
    neocortex ~ Normal(nu, sigma_n);
    a ~ Normal(0, 100);
    (b_n, b_m) ~ Normal(0, 1);
    nu ~ Normal(0.5, 1);
    (sigma, sigma_n) ~ HalfCauchy(1);
}

model! {
    pub struct MilkComplete { kcal: Vec<f64>, mass: Vec<f64>, neocortex: Vec<f64> }

    kcal ~ Normal(a + b_n * neocortex + b_m * ln(mass), sigma);
    a ~ Normal(0, 100);
    (b_n, b_m) ~ Normal(0, 10);
    sigma ~ HalfCauchy(1);
}

model! {
    pub struct LinearMissing { y: Vec<f64>, x1: Vec<Option<f64>>, x2: Vec<f64>, x3: Vec<f64>, x4: Vec<f64> }

    y ~ Normal(a + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4, sigma);
    x1 ~ Normal(a1 + g2 * x2 + g3 * x3 + g4 * x4, s1);
    (a, b1, b2, b3, b4, a1, g2, g3, g4) ~ Normal(0, 1);
    (sigma, s1) ~ Exponential(1);
}

model! {
    pub struct LogisticMissing {
        y: Vec<bool>,
        x1: Vec<Option<f64>>, x2: Vec<Option<f64>>,
        x3: Vec<f64>, x4: Vec<f64>, x5: Vec<f64>, x6: Vec<f64>,
        x7: Vec<f64>, x8: Vec<f64>, x9: Vec<f64>, x10: Vec<f64>,
    }

    y ~ Bernoulli(inv_logit(a + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4 + b5 * x5
        + b6 * x6 + b7 * x7 + b8 * x8 + b9 * x9 + b10 * x10));
    (a, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, a1, g1, a2, g2) ~ Normal(0, 1);
    x1 ~ Normal(a1 + g1 * x3, s1);
    x2 ~ Normal(a2 + g2 * x4, s2);
    (s1, s2) ~ Exponential(1);
}

model! {
    pub struct Radon { log_radon: Vec<f64>, floor: Vec<f64>, county: Vec<u32> }

    log_radon ~ Normal(a[county] + b_floor * floor, sigma);
    a[county] ~ Normal(a_bar, sigma_county);
    (a_bar, b_floor) ~ Normal(0, 10);
    (sigma_county, sigma) ~ Exponential(1);
}

model! {
    pub struct Diamonds {
        y: Vec<f64>,
        x1: Vec<f64>, x2: Vec<f64>, x3: Vec<f64>, x4: Vec<f64>, x5: Vec<f64>, x6: Vec<f64>,
        x7: Vec<f64>, x8: Vec<f64>, x9: Vec<f64>, x10: Vec<f64>, x11: Vec<f64>, x12: Vec<f64>,
        x13: Vec<f64>, x14: Vec<f64>, x15: Vec<f64>, x16: Vec<f64>, x17: Vec<f64>, x18: Vec<f64>,
        x19: Vec<f64>, x20: Vec<f64>, x21: Vec<f64>, x22: Vec<f64>, x23: Vec<f64>, x24: Vec<f64>,
    }

    y ~ Normal(a + dot(columns, slopes), sigma);
    let columns = [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12,
        x13, x14, x15, x16, x17, x18, x19, x20, x21, x22, x23, x24];
    let slopes = [b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12,
        b13, b14, b15, b16, b17, b18, b19, b20, b21, b22, b23, b24];
    (b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12) ~ Normal(0, 1);
    (b13, b14, b15, b16, b17, b18, b19, b20, b21, b22, b23, b24) ~ Normal(0, 1);
    a ~ Normal(8, 10);
    sigma ~ Exponential(1);
}

model! {
    pub struct Chimpanzees { pulled_left: Vec<bool>, treatment: Vec<u32>, actor: Vec<u32>, block: Vec<u32> }

    pulled_left ~ Bernoulli(p);
    let logit(p) = g[treatment] + alpha[actor][treatment] + beta[block][treatment];
    alpha[actor][..] ~ MvNormal(0, sd = sigma_actor, corr = rho_actor);
    beta[block][..] ~ MvNormal(0, sd = sigma_block, corr = rho_block);
    g[treatment] ~ Normal(0, 1);
    (sigma_actor[treatment], sigma_block[treatment]) ~ Exponential(1);
    (rho_actor, rho_block) ~ Lkj(2);
}

model! {
    pub struct Trolley { response: Vec<u32>, action: Vec<bool>, intention: Vec<bool>, contact: Vec<bool> }

    response ~ OrderedLogistic(b_action * action + b_intention * intention + b_contact * contact, cut);
    (b_action, b_intention, b_contact) ~ Normal(0, 0.5);
    cut ~ Normal(0, 1.5).ordered(6);
}

model! {
    pub struct Counts {
        y: Vec<u32>, x1: Vec<f64>, x2: Vec<f64>, x3: Vec<f64>, site: Vec<String>, observer: Vec<String>,
    }

    y ~ NegativeBinomial(mu, phi);
    let ln(mu) = a + b1 * x1 + b2 * x2 + b3 * x3 + u[site] + v[observer];
    u[site] ~ Normal(0, sigma_site);
    v[observer] ~ Normal(0, sigma_observer);
    a ~ Normal(0, 2);
    (b1, b2, b3) ~ Normal(0, 1);
    (phi, sigma_site, sigma_observer) ~ Exponential(1);
}

model! {
    pub struct MonksZip { manuscripts: Vec<u32> }

    manuscripts ~ ZeroInflated(p, Poisson(lambda));
    let logit(p) = a_p;
    let ln(lambda) = a_l;
    a_p ~ Normal(-1.5, 1);
    a_l ~ Normal(1, 0.5);
}

model! {
    pub struct CatsCensored { days: Vec<f64>, adopted: Vec<bool>, colour: Vec<String> }

    days ~ Exponential(exp(a[colour])).right_censored(!adopted);
    a[colour] ~ Normal(-3, 2);
}

model! {
    pub struct IslandsGp {
        #[label] society: Vec<String>,
        population: Vec<f64>,
        tools: Vec<u32>,
        #[columns("d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9")] distance: Matrix,
    }

    tools ~ Poisson(exp(k[row]) * a * powf(population, b) / g);
    k[..] ~ MvNormal(0, cov = exp_quad(distance, sqrt(eta_sq), sqrt(0.5 / rho_sq), 0.01));
    (a, b, g) ~ Exponential(1);
    eta_sq ~ Exponential(2);
    rho_sq ~ Exponential(0.5);
}

model! {
    pub struct Ar5 { y: Vec<f64> }

    for t in 5.. { y[t] ~ Normal(alpha + sum(0..5, |k| beta[k] * y[t - 1 - k]), sigma); }
    alpha ~ Normal(0, 10);
    for k in 0..5 { beta[k] ~ Normal(0, 10); }
    sigma ~ HalfCauchy(2.5);
}

model! {
    pub struct Garch { y: Vec<f64> }

    y ~ Normal(mu, s[row]);
    let s[0] = 0.5;
    for t in 1.. { let s[t] = sqrt(alpha0 + alpha1 * powi(y[t - 1] - mu, 2) + beta1 * powi(s[t - 1], 2)); }
    mu ~ Flat;
    alpha0 ~ HalfFlat;
    alpha1 ~ Flat.truncated(0..1);
    beta1 ~ Flat.truncated(0..1 - alpha1);
}

model! {
    pub struct GaussMix { y: Vec<f64> }

    y ~ Mixture([(theta, Normal(mu[0], sigma[0])), (1 - theta, Normal(mu[1], sigma[1]))]);
    mu ~ Normal(0, 2).ordered(2);
    sigma[..] ~ HalfNormal(2);
    theta ~ Beta(5, 5);
}

model! {
    pub struct GpPoisson { x: Vec<f64>, k: Vec<u32> }

    k ~ Poisson(exp(f[row]));
    f[..] ~ MvNormal(0, cov = exp_quad(x, alpha, rho, 1e-10));
    rho ~ Gamma(25, 4);
    alpha ~ HalfNormal(2);
}

model! {
    pub struct DesignMatrix { y: Vec<f64>, #[columns("x0", "x1", "x2", "x3", "x4")] x: Matrix }

    y ~ Normal(dot(x, beta), sigma);
    beta[..] ~ Normal(0, 10);
    sigma ~ HalfNormal(10);
}

model! {
    pub struct Kilpisjarvi { x: Vec<f64>, y: Vec<f64> }

    y ~ Normal(alpha + beta * x, sigma);
    alpha ~ Normal(9.31290322580645, 100);
    beta ~ Normal(0, 1 / 30);
    sigma ~ HalfFlat;
}

model! {
    pub struct MilkMvn { kcal: Vec<f64>, log_mass: Vec<f64>, neocortex: Vec<Option<f64>> }

    kcal ~ Normal(a + b_n * neocortex + b_m * log_mass, sigma);
    [log_mass, neocortex] ~ MvNormal([mu_m, mu_n], sd = [sigma_m, sigma_n], corr = rho);
    rho ~ Lkj(2);
    (a, b_n, b_m, mu_m, mu_n) ~ Normal(0, 0.5);
    (sigma, sigma_m, sigma_n) ~ Exponential(1);
}

model! {
    pub struct DivorceError {
        divorce_obs: Vec<f64>, divorce_se: Vec<f64>, marriage_obs: Vec<f64>, marriage_se: Vec<f64>, age: Vec<f64>,
    }

    divorce_obs ~ Normal(divorce_true[row], divorce_se);
    divorce_true[row] ~ Normal(a + b_a * age + b_m * marriage_true[row], sigma);
    marriage_obs ~ Normal(marriage_true[row], marriage_se);
    marriage_true[row] ~ Normal(0, 1);
    a ~ Normal(0, 0.2);
    (b_a, b_m) ~ Normal(0, 0.5);
    sigma ~ Exponential(1);
}

model! {
    pub struct CatsBinary { notes: Vec<u32>, cat: Vec<Option<bool>> }

    notes ~ Poisson(exp(a + b * cat));
    cat ~ Bernoulli(k);
    a ~ Normal(0, 2);
    b ~ Normal(0, 1);
    k ~ Beta(2, 2);
}

model! {
    pub struct DropoutMnar { y: Vec<f64>, x: Vec<Option<f64>> }

    y ~ Normal(a + b * x, sigma);
    x ~ Normal(mu_x, sd_x);
    is_missing(x) ~ Bernoulli(inv_logit(c0 + c1 * x));
    (a, b) ~ Normal(0, 2);
    (c0, c1) ~ Normal(0, 1.5);
    mu_x ~ Normal(0, 1);
    (sigma, sd_x) ~ Exponential(1);
}

model! {
    pub struct EightSchools { y: Vec<f64>, se: Vec<f64>, school: Vec<String> }

    y ~ Normal(theta[school], se);
    theta[school] ~ Normal(mu, tau);
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
}
