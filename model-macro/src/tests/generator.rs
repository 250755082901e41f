//! Random well-formed models, all on the same data.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const GAP: f64 = f64::NAN;

/// Each field's declaration, and its cells down the rows. A label is its own index.
pub const FIELDS: &[(&str, &[f64])] = &[
    ("x: Vec<f64>", &[0.3, -0.8, 0.5, 0.9, -0.2, 0.1, -0.6, 0.7, -0.4]),
    ("w: Vec<f64>", &[1.5, 0.6, 1.1, 0.8, 1.9, 1.3, 0.7, 1.0, 1.6]),
    ("k: Vec<u32>", &[0.0, 2.0, 1.0, 0.0, 1.0, 2.0, 2.0, 0.0, 1.0]),
    ("f: Vec<bool>", &[1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0]),
    ("g: Vec<u32>", &[2.0, 0.0, 1.0, 1.0, 2.0, 0.0, 0.0, 2.0, 1.0]),
    ("h: Vec<u32>", &[0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0]),
    ("z: Vec<Option<f64>>", &[0.4, GAP, -0.7, 0.2, GAP, 0.9, -0.1, 0.6, GAP]),
    ("v: Vec<Option<f64>>", &[GAP, 1.2, 0.7, 1.8, GAP, 0.9, 1.4, GAP, 1.1]),
    ("#[per(g)] u: Vec<Option<f64>>", &[-0.5, 0.8, GAP, GAP, -0.5, 0.8, 0.8, -0.5, GAP]),
    ("y: Vec<Option<f64>>", &[0.6, 0.2, GAP, 0.9, 0.4, 0.7, GAP, 0.3, 0.8]),
    ("n: Vec<u32>", &[1.0, 0.0, 3.0, 2.0, 1.0, 0.0, 2.0, 1.0, 3.0]),
    ("t: Vec<u32>", &[1.0, 3.0, 2.0, 2.0, 1.0, 3.0, 1.0, 2.0, 3.0]),
    ("o: Vec<bool>", &[0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0]),
];

/// Each `<..>` is replaced by one of the forms for its kind. R is real, P positive and C a condition,
/// all by row.
const STATEMENTS: &str = "let all = x + w + f + g + h + monotonic(k, steps);
    a ~ Normal(0, 1); s ~ <scale>; b ~ Normal(a, s); u ~ Normal(b, 1); <groups>
    <series> v ~ <cells>; <process> <recursion>
    let shared = <R>; let <link>(p) = <R> + shared;
    y ~ <outcome>; n ~ <count>; o ~ Bernoulli(<chance>); <choice>";

/// A slot, then its forms that go no deeper, then those that do.
const FORMS: &[(&str, &[&str], &[&str])] = &[
    (
        "<R>",
        &[
            "a",
            "x",
            "z",
            "u",
            "f",
            "0.7",
            "standardize(z)",
            "c[g]",
            "d[g][h]",
            "c[1]",
            "e[row]",
            "q[row]",
            "m[k]",
        ],
        &[
            "(<R> + <R>)",
            "(<R> - <R>)",
            "(<R> * <R>)",
            "-<R>",
            "(<R> / <P>)",
            "ln(<P>)",
            "<P>",
            "powi(<R>, k)",
            "if <C> { <R> } else { <R> }",
            "if k > 0 { <R> * ln(k) } else { 0 }",
            "if row > 0 { e[row - 1] + z[row - 1] } else { <R> }",
            "dot([<R>, x], [a, <R>])",
            "sum(0..2, |j| m[j] * <R>)",
            "self::bend(<R>, <R>)",
            "dot(bspline(z, 3, 1), m)",
            "monotonic(k, steps)",
        ],
    ),
    (
        "<P>",
        &["s", "w", "v", "2", "r[h]"],
        &[
            "exp(<R>)",
            "(<P> * <P>)",
            "(<P> + <P>)",
            "(<P> / <P>)",
            "sqrt(<P>)",
            "inv_logit(<R>)",
            "(abs(<R>) + 0.1)",
            "powf(<P>, <R>)",
            "(powf(k, <P>) + 1)",
            "if <C> { <P> } else { <P> }",
            "(1 + 0.7 * <R>)",
        ],
    ),
    ("<C>", &["f", "!f", "k == 1"], &["<R> < <R> + 0.0123", "(<C> && <C>)", "(<C> || <C>)"]),
    (
        "<scale>",
        &[
            "HalfNormal(1)",
            "Gamma(2, 2)",
            "Uniform(0.5, 2)",
            "Normal(1, 1).truncated(0.2..)",
            "InverseGamma(3, 2)",
        ],
        &[],
    ),
    (
        "<groups>",
        &[
            "c[g] ~ Normal(b * u, s); d[g][h] ~ Normal(c[g], r[h]); <vectors>",
            "c[g] ~ Laplace(0, s).reference(0); d[g][..] ~ MvNormal(u, sd = r, corr = rho); rho ~ Lkj(s + 1); <vectors>",
            "[c[g], c2[g]] ~ MvNormal([a, u], sd = [s, 2], corr = rho); rho ~ Lkj(2); let d[g][h] = c2[g] * r[h]; <vectors>",
            "c[..] ~ MvNormal(a, cov = matern32(u, s, 2, 0.5)); d[g][h] ~ Uniform(a - 1, a + s); <vectors>",
        ],
        &[],
    ),
    (
        "<vectors>",
        &[
            "r[h] ~ Exponential(s); m ~ Normal(b, 1).ordered(3); steps[..] ~ Dirichlet(s);",
            "r[h] ~ Dirichlet([s, 2]); m[0] ~ Cauchy(0, 1); for i in 1..3 { m[i] ~ Normal(m[i - 1], s); } steps[..] ~ Dirichlet(2);",
        ],
        &[],
    ),
    (
        "<series>",
        &[
            "z ~ Normal(a * x + c[g], s);",
            "z ~ StudentT(s, a, w).truncated(-1..1 + s);",
            "z ~ Logistic(a, s).truncated(..2);",
            "for i in 1.. { z[i] ~ Normal(a * z[i - 1], s); }",
            "z ~ MvNormal(a, cov = exp_quad(x, s, r[0], 0.3));",
        ],
        &[],
    ),
    (
        "<cells>",
        &[
            "LogNormal(b, s)",
            "HalfNormal(s * w)",
            "HalfCauchy(r[h])",
            "Weibull(s, exp(a * z))",
            "Pareto(0.5, s)",
            "Gamma(s, w).truncated(0.5..3)",
        ],
        &[],
    ),
    (
        "<process>",
        &["q[row] ~ Normal(z, s);", "q[..] ~ MvNormal(0, cov = matern52([x, z], s, 1, 0.2));"],
        &[],
    ),
    (
        "<recursion>",
        &[
            "let e[row] = z * x;",
            "let e[0] = s; for i in 1.. { let e[i] = sqrt(0.5 + s / (1 + s) * powi(e[i - 1], 2) + powi(z[i - 1] - a, 2)); }",
            "let e[0] = a; for i in 1.. { let e[i] = inv_logit(b * e[i - 1] + z[i - 1]) * x; }",
            "for i in 0..2 { let e[i] = z; } for i in 2.. { let e[i] = 0.3 * (b * e[i - 1] - c[g] * e[i - 2]); }",
            "let e[0] = 0; let l[0] = a; for i in 1.. { let l[i] = 0.5 * l[i - 1] + b * e[i - 1]; let e[i] = 0.3 * (z[i] - l[i]); }",
        ],
        &[],
    ),
    ("<link>", &["logit", "probit", "cloglog"], &[]),
    (
        "<outcome>",
        &[
            "<law>",
            "<law>.truncated(0.1..1 + s)",
            "<law>.right_censored(f)",
            "<law>.truncated(0..).left_censored(!f, at = w / 2)",
            "<law>.interval_censored(k == 1, 0.1..w / 2)",
        ],
        &[],
    ),
    (
        "<law>",
        &[
            "Normal(<R> - shared, <P>)",
            "StudentT(<P>, <R>, <P>)",
            "Gamma(<P>, <P>)",
            "Beta(<P>, <P>)",
            "LogNormal(<R>, <P>)",
            "Cauchy(<R>, <P>)",
            "Mixture([(p, Normal(<R>, s)), (1 - p, Exponential(<P>))])",
            "Mixture([(<P>, Laplace(<R>, 1)), (1, Weibull(s, <P>).truncated(0.25..))])",
        ],
        &[],
    ),
    (
        "<count>",
        &[
            "<counts>",
            "<counts>.truncated(..=3)",
            "<counts>.right_censored(f)",
            "ZeroInflated(p, <counts>)",
            "Hurdle(inv_logit(a), <counts>)",
        ],
        &[],
    ),
    (
        "<counts>",
        &[
            "Poisson(<P>)",
            "Poisson(exp(<R>) * w)",
            "NegativeBinomial(<P>, <P>)",
            "Binomial(k + 3, <chance>)",
            "BetaBinomial(4, <P>, s)",
        ],
        &[],
    ),
    ("<chance>", &["p", "1 - p", "inv_logit(<R>)", "if <C> { p } else { 0.2 }", "p * <P>"], &[]),
    (
        "<choice>",
        &[
            "t ~ OrderedLogistic(<R>, cut); cut ~ Normal(0, 2).ordered(2);",
            "t ~ Categorical(softmax([0, <R>, <R>]));",
            "t ~ Categorical(softmax(m * <R>));",
            "t ~ Categorical([<P>, 1, s]);",
        ],
        &[],
    ),
];

fn fill(template: &str, depth: u32, rng: &mut ChaCha8Rng) -> String {
    let next = FORMS
        .iter()
        .filter_map(|form| Some((template.find(form.0)?, form)))
        .min_by_key(|found| found.0);
    let Some((at, &(slot, leaves, branches))) = next else { return template.into() };
    let filled = if branches.is_empty() || depth == 0 || rng.random_bool(0.3) {
        fill(leaves.choose(rng).unwrap(), depth, rng)
    } else {
        fill(branches.choose(rng).unwrap(), depth - 1, rng)
    };
    format!("{}{filled}{}", &template[..at], fill(&template[at + slot.len()..], depth, rng))
}

pub fn statements(seed: u64) -> String {
    fill(STATEMENTS, 2, &mut ChaCha8Rng::seed_from_u64(seed))
}

pub fn declaration() -> String {
    format!("struct M {{ {} }}", FIELDS.iter().map(|field| field.0).collect::<Vec<_>>().join(", "))
}

/// The data as a Rust expression.
pub fn literal() -> String {
    let field = |&(declaration, cells): &(&str, &[f64])| {
        let (name, rust_type) = declaration.rsplit("] ").next().unwrap().split_once(": ").unwrap();
        let cell = |cell: &f64| match rust_type {
            "Vec<bool>" => (*cell == 1.0).to_string(),
            "Vec<u32>" => cell.to_string(),
            "Vec<f64>" => format!("{cell:?}"),
            _ => format!("{:?}", Some(cell).filter(|cell| !cell.is_nan())),
        };
        format!("{name}: vec![{}]", cells.iter().map(cell).collect::<Vec<_>>().join(", "))
    };
    format!("M {{ {} }}", FIELDS.iter().map(field).collect::<Vec<_>>().join(", "))
}
