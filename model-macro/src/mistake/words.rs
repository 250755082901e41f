//! What each mistake says: what is wrong, then the likely mend.

use std::fmt;

use super::Mistake;
use crate::graph::Domain;
use crate::syntax::Element;

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let did_you_mean =
            |nearest: &Option<String>| Some(format!("did you mean `{}`?", nearest.as_ref()?));
        let (what, mend): (String, String) = match self {
            Self::NoStruct => (
                "a model starts with the struct that holds its data".into(),
                "write `struct Name { y: Vec<f64> }`, then the statements".into(),
            ),
            Self::NoStatements => (
                "this model has no `~` statement".into(),
                "after the struct, write one such as `y ~ Normal(mu, sigma);`".into(),
            ),
            Self::NotAStatement => (
                "this is not a statement".into(),
                "write `name ~ Distribution(..);` or `let name = ..;`".into(),
            ),
            Self::NoSemicolon => ("this statement does not end".into(), "add `;` after it".into()),
            Self::Assignment { name } => (
                "a model has no assignments".into(),
                format!("to name a value, write `let {name} = ..;`; a distribution follows `~`"),
            ),
            Self::LeftSide => (
                "only variables, with or without indices, can stand left of `~`".into(),
                "a transformed value would need a Jacobian; for `ln(y) ~ Normal(..)` write \
                 `y ~ LogNormal(..)`, or transform the column before building the struct"
                    .into(),
            ),
            Self::BareTuple => (
                "several names left of `~` need brackets".into(),
                "write `(a, b) ~ ..` to give each the distribution, or `[a, b] ~ MvNormal(..)`".into(),
            ),
            Self::NotADistribution => (
                "a distribution must follow `~`".into(),
                "write one such as `Normal(0, 1)`, or name a value with `let`".into(),
            ),
            Self::NotAnExpression => (
                "a value is missing here".into(),
                "write a number such as `0.5`, a name, or a call such as `ln(x)`".into(),
            ),
            Self::Unexpected { token } => (
                format!("`{token}` cannot follow a value"),
                mend_for_stray(token).into(),
            ),
            Self::Power => (
                "there is no operator for powers".into(),
                "write `powi(x, 2)` for a whole power, or `powf(x, y)`".into(),
            ),
            Self::Method { name } => (
                format!("`.{name}` is not how a model calls a function or names a column"),
                format!("write `{name}(x)` for a function; a name cannot hold a dot"),
            ),
            Self::Module { name } => (
                format!("distributions and functions take no `{name}.` in front"),
                "write them bare, as in `Normal(0, 1)` or `exp(x)`".into(),
            ),
            Self::ChainedComparison => {
                ("comparisons cannot be chained".into(), "write `a < x && x < b`".into())
            }
            Self::NoElse => (
                "an `if` needs a value on both sides".into(),
                "write `if condition { value } else { value }`".into(),
            ),
            Self::NumberTooLarge => {
                ("this number is too large for an `f64`".into(), "rescale the model".into())
            }
            Self::TooDeep { limit } => (
                format!("this expression is nested more than {limit} deep"),
                "name some of its parts with `let`".into(),
            ),
            Self::TooMany { what, limit } => (format!("a model can have at most {limit} {what}"), "write it with fewer".into()),
            Self::LoopRange => (
                "this needs a range of whole numbers, written out, that is not empty".into(),
                "write `for k in 0..5 { .. }`; only a `for` can run to the last row, as in `1..`".into(),
            ),
            Self::SumForm => (
                "`sum` takes a range and a term".into(),
                "write `sum(0..5, |k| beta[k] * y[t - 1 - k])`".into(),
            ),
            Self::IndexForm => ("brackets hold one index".into(), "write `d[actor][treatment]` for two".into()),
            Self::PathWithoutCall => (
                "a path in a model names a function to call".into(),
                "to use a Rust constant, add a field such as `limit: f64 = self::LIMIT`".into(),
            ),
            Self::CustomForm => (
                "`Custom` takes the path of your function, then its arguments after the cell itself".into(),
                "for `fn f(y, mu, s)`, write `y ~ Custom(self::f, mu, s)`".into(),
            ),
            Self::NotYet { feature } => (
                format!("Lacuna does not support {feature} yet"),
                "docs/language.md lists what a model can hold".into(),
            ),

            Self::FieldForm => (
                "each field needs a name, a type and a comma before the next".into(),
                "write `y: Vec<f64>, x: Vec<f64>`".into(),
            ),
            Self::Keyword { name } => (
                format!("`{name}` is a Rust keyword, so it cannot name a field"),
                format!("choose another name, and read the column with `#[column = \"{name}\"]`"),
            ),
            Self::FieldType => (
                "a model's field cannot have this type".into(),
                "a column is a `Vec` of `f64`, `u32`, `bool` or `String`, or of an `Option` of one; a field can \
                 also be a `Matrix`, or an `f64`, `u32` or `bool` with a value"
                    .into(),
            ),
            Self::ConstantWithoutValue { name, element } => (
                format!("the constant `{name}` has no value"),
                format!(
                    "write `{name}: {0} = ..`, or `{name}: Vec<{0}>` for a column",
                    element.rust_name()
                ),
            ),
            Self::ColumnWithValue => (
                "a column cannot be given a value here".into(),
                "read it with `from_csv`, or write the struct as a literal".into(),
            ),
            Self::MisplacedMark { mark, belongs_on } => {
                (format!("`#[{mark}]` cannot go on this field"), format!("it belongs on {belongs_on}"))
            }
            Self::MarkForm { mark, example } => {
                (format!("`#[{mark}]` is not written this way"), format!("write, say, `#[{example}]`"))
            }
            Self::GivenTwice { what } => (format!("{what} is given twice"), "keep one of them".into()),
            Self::NotAGroup { name } => (
                format!("`{name}` does not name groups of rows"),
                "name a `String` or `u32` column that has no gaps and is not itself `#[per]`".into(),
            ),
            Self::LevelsDisagree { name } => (
                format!("the columns that share the levels `{name}` differ in type or in categories"),
                "give them one type, and `#[categories]` on only one of them".into(),
            ),
            Self::BesideGrid { name, mend } => {
                (format!("`{name}` shares its rows with a `#[grid]`, and cannot be marked as it is"), mend.clone())
            }

            Self::UnknownName { name, nearest } => (
                format!("nothing in this model is named `{name}`"),
                did_you_mean(nearest).unwrap_or(format!(
                    "give it a prior, as in `{name} ~ Normal(0, 1);`, or make it a field or a `let`"
                )),
            ),
            Self::Unknown { kind, name, nearest, known } => {
                let mend = did_you_mean(nearest).unwrap_or(format!("the {kind}s are {}", known.join(", ")));
                // Stan's distributions that end in a link apply it, and ours do not.
                let more = match (*kind, name.rsplit_once('_')) {
                    ("distribution", Some((_, "logit"))) => " Apply the link too, with `inv_logit` or `softmax`".into(),
                    ("distribution", Some((_, "log"))) => " Apply the link too, with `exp`".into(),
                    ("function", _) if nearest.is_none() => format!("; call your own by its path, as in `self::{name}(..)`"),
                    _ => String::new(),
                };
                (format!("there is no {kind} named `{name}`"), mend + &more)
            }
            Self::Arguments { name, expected, found } => (
                format!(
                    "`{name}` takes {} argument{}, not {found}",
                    expected.len(),
                    if expected.len() == 1 { "" } else { "s" }
                ),
                format!("write `{name}({})`", expected.join(", ")),
            ),
            Self::DistributionAsValue { name } => (
                format!("`{name}` is a distribution, not a value"),
                format!("give it to a name, as in `a ~ {name}(..);`, and use that name"),
            ),
            Self::DefinedTwice { name } => {
                (format!("`{name}` is defined twice"), "give one of them another name".into())
            }
            Self::SecondDistribution { name } => (
                format!("`{name}` already has a distribution"),
                "each element has one `~`; remove one of the two, or give them ranges that do not overlap".into(),
            ),
            Self::DistributedLet { name } => (
                format!("`{name}` is a `let`, so it cannot have a distribution"),
                "for a parameter, leave out the `let`; otherwise put the `~` on what this is computed from".into(),
            ),
            Self::UnusedField { name } => (
                format!("nothing uses the field `{name}`"),
                "use it in a statement, or remove it".into(),
            ),
            Self::MisspeltField { name, field } => (
                format!("`{name}` is not a field, and nothing uses the field `{field}`"),
                format!("did you mean `{field}`?"),
            ),
            Self::GapsWithoutDistribution { name, element } => (
                format!("`{name}` can have missing cells, but no distribution to impute them from"),
                format!(
                    "add one, as in `{name} ~ {};`, or make it `Vec<{}>`",
                    match element {
                        Element::Real => "Normal(mu, sigma)",
                        Element::Count => "Binomial(10, p)",
                        Element::Flag => "Bernoulli(p)",
                        Element::Text => "Categorical(share)",
                    },
                    element.rust_name()
                ),
            ),
            Self::Cycle { names } => (
                format!("`{}` depends on itself: {} → {0}", names[0], names.join(" → ")),
                "remove one of these dependencies".into(),
            ),
            Self::UnusedCounter { name } => (
                format!("the left side must have `{name}`, once and by itself, as an index"),
                format!("index it, as in `beta[{name}]`, or move the statement out of the `for`"),
            ),

            Self::LeftIndex => (
                "this cannot be an index on the left".into(),
                "use a column of labels, `row`, the counter of a `for`, a whole number or `..`".into(),
            ),
            Self::AxisUnknown { name } => (
                format!("nothing shows what `{name}` runs over"),
                "use it where its size shows, as in `dot` or MvNormal, or define it over a column's labels or in a `for`".into(),
            ),
            Self::ShapeChanges { name } => (
                format!("`{name}` runs over something else here than where it was first defined"),
                "give it the same kinds of index in each of its statements; mark a column with one value for each group `#[per(group)]`".into(),
            ),
            Self::Uncovered { name, element } => (
                format!("no statement defines `{name}` at {element}"),
                format!("add one for `{name}[{element}]`, or widen the `for`"),
            ),
            Self::IndexCount { name, axes: 0 } => (
                format!("`{name}` is one number, so it takes no index"),
                format!("to have one for each label, index its definition too, as in `{name}[county] ~ ..`"),
            ),
            Self::IndexCount { name, axes } => (
                format!("`{name}` takes only {axes} {}", if *axes == 1 { "index" } else { "indices" }),
                "remove the others here, or add them where it is defined".into(),
            ),
            Self::WrongIndex { name, axis, mend } => (format!("`{name}` runs over {axis}, which this does not index"), mend.clone()),
            Self::OutOfRange { name, axis } => (format!("`{name}` has no such element"), format!("it runs over {axis}")),
            Self::AxesDoNotMeet { target, over: None, extra } => (
                format!("`{target}` is one number, but this varies over {extra}"),
                format!("if `{target}` is data, add it to the struct as a column; for one unknown in each row or group, write `{target}[row]` or `{target}[group]`"),
            ),
            Self::AxesDoNotMeet { target, over: Some(over), extra } => (
                format!("`{target}` runs over {over}, but this varies over {extra}"),
                "index it, as in `a[county]`; a column with one value for each group needs `#[per(county)]`".into(),
            ),
            Self::Lengths { first, second } => (
                format!("this has {second}, but what it goes with has {first}"),
                "give the two the same elements, in the same order".into(),
            ),
            Self::Expected { what, example } => (format!("this must be {what}"), format!("write, say, `{example}`")),
            Self::TextAsNumber { name } => (
                format!("`{name}` holds labels, which are not numbers"),
                format!("use it as an index, as in `a[{name}]`, or compare it, as in `{name} == \"label\"`"),
            ),
            Self::NotOrdinal { name } => (
                format!("the labels of `{name}` have no order"),
                "list them in order on the field, as in `#[categories(\"low\", \"high\")]`".into(),
            ),
            Self::Modifier { name, why } => (format!("`{name}` cannot be used here"), (*why).into()),

            Self::WrongElement { name, found, distribution, needed } => (
                format!(
                    "`{name}` holds `{}`, which {distribution} does not produce",
                    found.rust_name()
                ),
                format!("make it hold `{}`, or choose another distribution", needed.rust_name()),
            ),
            Self::NeverMissing { name, nearest } => (
                format!("`is_missing` takes a column that can have missing cells, and `{name}` is not one"),
                did_you_mean(nearest).unwrap_or(format!("declare it as a field such as `{name}: Vec<Option<f64>>`")),
            ),
            Self::Unbounded { name } => (
                format!("`{name}` is an unknown count that other statements depend on, so it needs a largest value"),
                "bound it well above any likely value, as in `Poisson(3).truncated(..=30)`; if it is all observed, make it a `Vec<u32>` field".into(),
            ),
            Self::NotSummable { name } => (
                format!("`{name}` is a discrete unknown, which is summed out, so each one may affect only its own row or group"),
                "read it only where it belongs: not at a lag or a fixed position, in a recursion or a covariance, or beside one of a crossed grouping; for a few that act together, give each a name of its own".into(),
            ),
            Self::Unrestricted { name, role, domain } => (
                format!("`{name}` can be any real number, but {role} must be {}", domain.words()),
                match domain {
                    Domain::Probability | Domain::OpenUnit => format!("write `inv_logit({name})`"),
                    _ => format!(
                        "give it a positive distribution such as HalfNormal or LogNormal, or \
                         write `exp({name})`"
                    ),
                },
            ),
            Self::OutsideDomain { value, role, words } => {
                (format!("{role} cannot be {value}"), format!("it must be {words}"))
            }
            Self::NotACondition { text } => (
                format!("`{text}` is a number, not a condition"),
                format!("compare it, as in `{text} > 0`"),
            ),
            Self::UnknownInGuard => (
                "an `if` around statements must be settled by the data, and this depends on a parameter".into(),
                "put the choice in an argument, as in `Bernoulli(if present { p } else { 0 })`, or use `Mixture`".into(),
            ),
            Self::NeedsGrid => (
                "`lag` reads the previous visit of a grid, and there is none here".into(),
                "mark the column `#[grid(patient, visit)]`; for a single series, write `for t in 1.. { .. y[t - 1] .. }`".into(),
            ),
            Self::SameForEachLabel { function } => (
                format!("`{function}` runs over all the rows, so this is the same for each label on the left"),
                format!("for each label's own rows, write, say, `{function}(y, by = arm)`"),
            ),
            Self::NeedsData { function } => (
                format!("`{function}` takes a column of data"),
                format!("keep parameters outside it, as in `b * {function}(x)`"),
            ),
            Self::FractionalPowi => (
                "`powi` takes a whole number as its power".into(),
                "write `powf` for any other power".into(),
            ),
        };
        write!(f, "{what}\nhelp: {mend}")
    }
}

/// Most stray tokens are another language's way to say something.
fn mend_for_stray(token: &str) -> &'static str {
    match token {
        ":" => "a range is written `0..5`, which leaves out its end, or `1..=5`",
        "T" => "to truncate, write `Normal(0, 1).truncated(0..)`",
        "|" => {
            "write `||` for or; for `(1 | g)`, add `a[g]` to the mean and write `a[g] ~ Normal(0, tau);`"
        }
        "&" => "write `&&` for and",
        "=" => "write `==` to compare",
        "%" | "@" => "write `dot(x, beta)` to multiply by a matrix; there is no remainder",
        _ => "check for a missing operator, such as the `*` in `2 * x`, or a missing comma",
    }
}
