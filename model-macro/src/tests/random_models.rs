//! Random models: the optimised density and its derived gradient against the model as written, on
//! dual numbers. A sample of them is kept for the end-to-end tests, which compile it.

use num_dual::Dual64;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::generator::{self, FIELDS};
use super::lowered;
use super::twin::{Twin, leaf_kind};
use crate::check::Scope;
use crate::graph::{Axis, AxisId, Graph, Leaf, Op, Term};
use crate::lower::Model;
use crate::schedule::{Output, Step};

const MODELS: u64 = 150;
const SAMPLE: usize = 8;
const SAMPLE_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/suite/sampled/models.txt");

enum Outcome {
    /// Each coordinate by name with the direction taken, and the log density with its slope.
    Agreed(BTreeMap<String, Dual64>, Dual64),
    BothImpossible,
    /// The formulas as written lose too many digits there to be a reference.
    Extreme,
}

#[derive(Clone, Copy)]
struct Setting {
    seed: u64,
    /// A density that has just been bound is not.
    is_tuned: bool,
    /// Whether cells are dropped and integrated out.
    eliminates: bool,
}

fn length(axis: &Axis) -> usize {
    let labels = |column: usize| {
        Vec::from_iter(FIELDS[column].1.iter().map(|&label| label as u32).collect::<BTreeSet<_>>())
            .len()
    };
    axis.fixed_len().unwrap_or_else(|| match *axis.original() {
        Axis::Labels(column) => labels(column),
        Axis::Steps(column) => labels(column) - 1,
        _ => FIELDS[0].1.len(),
    })
}

fn cell(scope: &Scope, leaf: Term, index: usize) -> f64 {
    let (cells, group) = (FIELDS[leaf.variable()].1, scope.variables[leaf.variable()].group);
    let cell = cells[group.map_or(index, |group| {
        FIELDS[group].1.iter().position(|&label| label == index as f64).unwrap()
    })];
    match leaf_kind(leaf) {
        Leaf::Missing => cell.is_nan().into(),
        Leaf::Code => cell - cells.iter().copied().fold(f64::INFINITY, f64::min),
        _ => cell,
    }
}

fn is_extreme((term, values): (&Term, &Vec<Dual64>)) -> bool {
    let is_link =
        matches!(term.op(), Op::Unary(..)) && term.bounds().probability && !term.bounds().flag;
    // The outermost categories of an ordinal outcome have a cut at infinity.
    let may_be_certain = term
        .op()
        .operands()
        .iter()
        .any(|x| matches!(x.op(), Op::Select(_, _, end) if end.is(f64::INFINITY)));
    let is_extreme = |value: f64| {
        let saturated =
            is_link && !(may_be_certain && value == 1.0) && value.min(1.0 - value) < 1e-6;
        saturated
            || (term.bounds().positive && value < 1e-12)
            || (value.is_finite() && value.abs() > 1e4)
    };
    values.iter().any(|value| is_extreme(value.re))
}

fn compare<'g>(
    graph: &'g Graph,
    scope: &Scope,
    model: Model<'g>,
    Setting { seed, is_tuned, eliminates }: Setting,
) -> Result<Outcome, String> {
    let axes: Vec<Vec<AxisId>> =
        model.variables.iter().map(|variable| variable.axes.clone()).collect();
    let name = |variable: usize, indices: &HashMap<AxisId, usize>| match Vec::from_iter(
        axes[variable].iter().map(|axis| {
            (indices[axis] + usize::from(matches!(graph.axis(*axis), Axis::Steps(_)))).to_string()
        }),
    ) {
        indices if indices.is_empty() => scope.variables[variable].name.clone(),
        indices => format!("{}[{}]", scope.variables[variable].name, indices.join(",")),
    };
    let coordinate = |name: &str| {
        let mut rng = ChaCha8Rng::seed_from_u64(
            name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into())),
        );
        Dual64::new(
            f64::from(rng.random_range(-700..700)) / 1000.0 + 0.0005,
            f64::from(rng.random_range(1..10)),
        )
    };
    let dropped = RefCell::new(BTreeSet::new());
    let leaf = |leaf: Term<'g>, indices: &HashMap<AxisId, usize>| match leaf_kind(leaf) {
        Leaf::Free => coordinate(&name(leaf.variable(), indices)),
        Leaf::Weight | Leaf::Pivot if is_tuned => {
            coordinate(&format!("{leaf}{}", indices.values().sum::<usize>())).re.abs().into()
        }
        Leaf::Weight | Leaf::Pivot => 0.0.into(),
        Leaf::Integrates => f64::from(eliminates).into(),
        Leaf::Dropped => {
            f64::from(dropped.borrow().contains(&name(leaf.variable(), indices))).into()
        }
        _ => cell(scope, leaf, indices.values().sum()).into(),
    };
    let mut twin = Twin {
        graph,
        lengths: graph.axes.borrow().iter().map(length).collect(),
        leaf: &leaf,
        known: HashMap::new(),
    };

    let mut has_grown = eliminates;
    while std::mem::take(&mut has_grown) {
        for (&id, &unread) in &model.unread {
            let own = axes[id].iter().copied().collect();
            let each = twin.elements(own).into_iter().zip(twin.over(unread.spread(own), own));
            for (indices, _) in each.filter(|(_, unread)| unread.re != 0.0) {
                has_grown |= dropped.borrow_mut().insert(name(id, &indices));
            }
            twin.known.clear();
        }
    }

    let plain: Dual64 = model
        .terms
        .iter()
        .flat_map(|&(axes, term)| {
            twin.over(if term.is_scalar() { term } else { term.spread(axes) }, axes)
        })
        .sum();
    if twin.known.iter().any(is_extreme) || (plain.re.is_finite() && plain.eps.is_nan()) {
        return Ok(Outcome::Extreme);
    }
    let (model, schedule) = crate::compile(model);
    twin.lengths = graph.axes.borrow().iter().map(length).collect();
    let value = twin.array(schedule.log_density)[0].re;
    if !plain.re.is_finite() {
        return if value.is_finite() {
            Err(format!("{value}, not {plain}"))
        } else {
            Ok(Outcome::BothImpossible)
        };
    }

    let mut derivatives: HashMap<Term, Term> = schedule.parameters.iter().copied().collect();
    for output in schedule
        .steps
        .iter()
        .flat_map(|step| if let Step::Loop(pass) = step { &pass.outputs[..] } else { &[] })
    {
        derivatives.extend(if let Output::Derivative { free, value } = *output {
            Some((free, value))
        } else {
            None
        });
    }
    let (mut point, mut slope) = (BTreeMap::new(), 0.0);
    for unknown in &model.unknowns {
        let axes = unknown.free.axes();
        let each = twin
            .elements(axes)
            .into_iter()
            .zip(twin.over(unknown.mask.spread(axes), axes))
            .zip(twin.over(derivatives[&unknown.free], axes));
        for ((indices, _), derivative) in each.filter(|((_, mask), _)| mask.re != 0.0) {
            let name = name(unknown.variable, &indices);
            slope += derivative.re * coordinate(&name).eps;
            point.insert(name.clone(), coordinate(&name));
        }
    }
    let close = |got: f64, want: f64| (got - want).abs() <= 1e-7 * (1.0 + want.abs());
    if close(value, plain.re) && close(slope, plain.eps) {
        Ok(Outcome::Agreed(point, plain))
    } else {
        Err(format!("{value} and {slope}, not {plain}"))
    }
}

fn outcome(setting @ Setting { seed, .. }: Setting) -> Outcome {
    let text = format!("{} {}", generator::declaration(), generator::statements(seed));
    // Emitting has invariants of its own, which a panic would break.
    let emitted = if setting.eliminates {
        crate::generate(text.parse().unwrap()).to_string()
    } else {
        String::new()
    };
    let compared = lowered(&text, |graph, scope, model| compare(graph, scope, model, setting));
    compared
        .unwrap_or_else(|| Err(emitted.chars().take(400).collect()))
        .unwrap_or_else(|problem| panic!("seed {seed}: {problem}\n{text}"))
}

#[test]
fn optimising_and_differentiating_preserve_the_model() {
    let (mut agreed, mut impossible) = (0, 0);
    for (seed, eliminates) in (0..MODELS).flat_map(|seed| [(seed, true), (seed, false)]) {
        match outcome(Setting { seed, is_tuned: true, eliminates }) {
            Outcome::Agreed(..) => agreed += 1,
            Outcome::BothImpossible => impossible += 1,
            Outcome::Extreme => {}
        }
    }
    assert!(agreed > MODELS && impossible > 0, "{agreed} agreed, and {impossible} were impossible");
}

/// After changing the generator, run with `SAMPLE=overwrite`.
#[test]
fn the_sample_for_compiling_is_the_first_that_agree() {
    let (declaration, data) = (generator::declaration(), generator::literal());
    let mut text = String::from("// Written by model-macro/src/tests/random_models.rs.\n");
    text += &format!(
        "macro_rules! with_data {{ ($($statements:tt)*) => {{{{ model! {{ {declaration} $($statements)* }} {data} }}}} }}\n"
    );
    let both = |seed| {
        [false, true].map(|eliminates| outcome(Setting { seed, is_tuned: false, eliminates }))
    };
    let mut agreed = (0..)
        .map(|seed| (seed, both(seed)))
        .filter(|(_, both)| both.iter().all(|each| matches!(each, Outcome::Agreed(..))));
    let mut sample = Vec::from_iter(agreed.by_ref().take(SAMPLE));
    for rarer in ["self::bend", "sqrt(0.5 +"] {
        sample.extend(agreed.find(|model| generator::statements(model.0).contains(rarer)));
    }
    for (seed, both) in sample {
        text += &format!(
            "\n#[test]\nfn seed_{seed}() {{\n    let data = with_data! {{ {} }};\n",
            generator::statements(seed)
        );
        for (eliminates, outcome) in [false, true].into_iter().zip(both) {
            let Outcome::Agreed(point, plain) = outcome else { continue };
            let point = Vec::from_iter(
                point.iter().map(|(name, at)| format!("({name:?}, {:.4}, {:.1})", at.re, at.eps)),
            );
            text += &format!(
                "    assert_gives(&data, {eliminates}, &[{}], ({:.6}, {:.6}));\n",
                point.join(", "),
                plain.re,
                plain.eps
            );
        }
        text += "}\n";
    }
    if std::env::var_os("SAMPLE").is_some() {
        std::fs::write(SAMPLE_FILE, &text).unwrap();
    }
    assert!(std::fs::read_to_string(SAMPLE_FILE).unwrap() == text, "the sample is out of date");
}
