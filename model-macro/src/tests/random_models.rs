//! Random models: the optimised density and its derived gradient against the model as written,
//! on dual numbers.

use num_dual::Dual64;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::collections::HashMap;

use super::lowered;
use super::twin::Twin;
use crate::check::Scope;
use crate::graph::{Graph, Op, Term};
use crate::lower::Model;
use crate::unconstrain::unconstrain;

const ROWS: usize = 5;
const MODELS: u64 = 1000;

const FIELDS: &str = "struct M {
    x: Vec<f64>, w: Vec<f64>, k: Vec<u32>, f: Vec<bool>, z: Vec<Option<f64>>, v: Vec<Option<f64>>,
    c: f64 = 0, y: Vec<f64>, n: Vec<u32>, t: Vec<bool>,
}";

/// Each `{..}` is replaced by one of the forms for its kind: real, positive or condition.
const STATEMENTS: &str = "
    let all = x + w + k + f + z + v + c + y + n + t;
    a ~ Normal(0, 1); s ~ HalfNormal(1); b ~ Normal(a, s); r ~ Exponential(s);
    z ~ Normal(a * x, s); v ~ {family};
    let shared = {R}; let {link}(p) = {R} + shared;
    y ~ Normal({R} - shared, {P}); n ~ Poisson({mean}); t ~ Bernoulli({chance});";

const FORMS: &[(&str, &[&str], &[&str])] = &[
    (
        "{R}",
        &["a", "b", "x", "z", "c", "f", "0.7", "-1", "standardize(z)"],
        &[
            "({R} + {R})",
            "({R} - {R})",
            "({R} * {R})",
            "-{R}",
            "({R} / {P})",
            "ln({P})",
            "{P}",
            "(1 - {P})",
            "powi({R}, 3)",
            "powi({R}, k)",
            "logit(inv_logit({R}))",
            "if {C} { {R} } else { {R} }",
            "if k > 0 { {R} * ln(k) } else { 0 }",
        ],
    ),
    (
        "{P}",
        &["s", "r", "w", "v", "2", "1"],
        &[
            "exp({R})",
            "({P} * {P})",
            "({P} + {P})",
            "({P} / {P})",
            "sqrt({P})",
            "inv_logit({R})",
            "(abs({R}) + 0.1)",
            "powf({P}, {R})",
            "powi({P}, -2)",
            "(powf(k, {P}) + 1)",
            "if {C} { {P} } else { {P} }",
            "(1 + 0.7 * {R})",
        ],
    ),
    (
        "{C}",
        &["f", "!f", "k == 1", "c > 0"],
        &["{R} < {R} + 0.0123", "({C} && {C})", "({C} || {C})"],
    ),
    (
        "{family}",
        &["LogNormal(b, s)", "HalfNormal(r * w)", "HalfCauchy(s)", "Exponential(exp(a * x))"],
        &[],
    ),
    ("{link}", &["logit", "probit", "cloglog"], &[]),
    ("{mean}", &["{P}", "{P} * k", "exp({R})"], &[]),
    ("{chance}", &["p", "1 - p", "inv_logit({R})", "if {C} { p } else { 0.2 }", "p * {P}"], &[]),
];

fn fill(template: &str, depth: u32, rng: &mut ChaCha8Rng) -> String {
    let next = FORMS
        .iter()
        .filter_map(|form| Some((template.find(form.0)?, form)))
        .min_by_key(|found| found.0);
    let Some((at, (slot, leaves, branches))) = next else { return template.into() };
    let stop = branches.is_empty() || depth == 0 || rng.random_bool(0.25);
    let form = if stop { leaves } else { branches }.choose(rng).unwrap();
    let filled = fill(form, depth.saturating_sub(1), rng);
    format!("{}{filled}{}", &template[..at], fill(&template[at + slot.len()..], depth, rng))
}

fn data(rng: &mut ChaCha8Rng) -> Vec<Vec<f64>> {
    let mut column = |low: f64, high: f64, whole: bool, gaps: f64| -> Vec<f64> {
        let cell = |_| match rng.random_range(low..high) {
            _ if rng.random_bool(gaps) => f64::NAN,
            value if whole => value.floor(),
            value => value,
        };
        (0..ROWS).map(cell).collect()
    };
    let kinds = "xwkfzvcynt".chars();
    let of_kind = |kind| match kind {
        'w' => column(0.5, 2.0, false, 0.0),
        'k' | 'n' => column(0.0, 3.0, true, 0.0),
        'f' | 't' => column(0.0, 2.0, true, 0.0),
        'z' => column(-1.0, 1.0, false, 0.3),
        'v' => column(0.5, 2.0, false, 0.3),
        _ => column(-1.0, 1.0, false, 0.0),
    };
    kinds.map(of_kind).collect()
}

#[derive(PartialEq, Eq, Hash, Debug)]
enum Outcome {
    Agreed,
    BothImpossible,
    /// At compile time or at binding.
    Refused,
    /// The formulas as written lose too many digits there to be a reference.
    Extreme,
}

fn compare<'g>(
    graph: &'g Graph,
    scope: &Scope,
    model: Model<'g>,
    rng: &mut ChaCha8Rng,
    text: &str,
) -> Outcome {
    let data = data(rng);
    let mut draw = || Dual64::new(rng.random_range(-0.8..0.8), rng.random_range(-1.0..1.0));
    let point: Vec<Vec<Dual64>> =
        scope.variables.iter().map(|_| (0..ROWS).map(|_| draw()).collect()).collect();
    let mut twin = Twin {
        rows: ROWS,
        data: &data,
        free: &|variable, row| point[variable][row],
        known: HashMap::new(),
    };

    let terms = unconstrain(graph, scope, &model).terms;
    let plain: Dual64 = terms.iter().map(|(axes, term)| twin.value(term.sum_over(axes), 0)).sum();
    let is_extreme = |(&(term, _), value): (&(Term, usize), &Dual64)| {
        let is_link =
            matches!(term.op(), Op::Unary(..)) && term.bounds().probability && !term.bounds().flag;
        let saturated = is_link && value.re.min(1.0 - value.re) < 1e-6;
        let underflows = term.bounds().positive && value.re < 1e-100;
        saturated || underflows || (value.re.is_finite() && value.re.abs() > 1e6)
    };
    let extreme = twin.known.iter().any(is_extreme) || (plain.re.is_finite() && plain.eps.is_nan());

    let compiled = crate::compile(graph, scope, model);
    let mut on_data = compiled.requirements.iter().filter(|requirement| !requirement.value.moves());
    let refused = on_data.any(|r| {
        (0..ROWS).any(|row| {
            let value = twin.value(r.value, row).re;
            twin.value(r.applies, row).re != 0.0
                && (!value.is_finite() || r.domain.holds(graph.number(value)).is(0.0))
        })
    });
    if extreme || refused {
        return if refused { Outcome::Refused } else { Outcome::Extreme };
    }
    let schedule = compiled.schedule;
    let value = twin.value(schedule.log_density, 0).re;
    if !plain.re.is_finite() {
        assert!(
            !value.is_finite(),
            "{value} where the model as written gives {}:\n{text}",
            plain.re
        );
        return Outcome::BothImpossible;
    }
    let mut slope = 0.0;
    for &(free, derivative) in
        schedule.parameters.iter().chain(schedule.loops.iter().flat_map(|l| &l.cells))
    {
        let unknown = |&row: &usize| {
            if free.is_scalar() { row == 0 } else { data[free.variable()][row].is_nan() }
        };
        for row in (0..ROWS).filter(unknown) {
            slope += twin.value(derivative, row).re * point[free.variable()][row].eps;
        }
    }
    let close = |got: f64, want: f64| (got - want).abs() <= 1e-8 * (1.0 + want.abs());
    assert!(
        close(value, plain.re) && close(slope, plain.eps),
        "{value} and {slope}, not {plain}:\n{text}"
    );
    Outcome::Agreed
}

#[test]
fn optimising_and_differentiating_preserve_the_model() {
    let mut outcomes: HashMap<Outcome, u64> = HashMap::new();
    for seed in 0..MODELS {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let text = format!("{FIELDS}{}", fill(STATEMENTS, 3, &mut rng));
        let outcome =
            lowered(&text, |graph, scope, model| compare(graph, scope, model, &mut rng, &text));
        *outcomes.entry(outcome.unwrap_or(Outcome::Refused)).or_default() += 1;
        // Emitting has invariants of its own, which a panic would break.
        crate::generate(text.parse().unwrap());
    }
    assert!(
        outcomes[&Outcome::Agreed] > MODELS / 2 && outcomes[&Outcome::BothImpossible] > MODELS / 50,
        "{outcomes:?}"
    );
}
