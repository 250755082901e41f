//! The density with discrete cells summed out, against the plain sum over every way to fill them
//! in, each bound to the same statements on columns that cannot have gaps.

use lacuna::prelude::*;
use std::collections::BTreeMap;

use super::read;

/// Each coordinate's derivative by its name, and the log density under the empty name.
fn evaluate(mut density: impl LogDensity) -> BTreeMap<String, f64> {
    let names = Vec::from_iter((0..density.dimension()).map(|at| density.name(at)));
    let place =
        |name: &String| (name.bytes().fold(0.3, |hash, byte| hash * 1.7 + f64::from(byte))).sin();
    let mut gradient = vec![f64::NAN; names.len()];
    let value = density.log_density(&Vec::from_iter(names.iter().map(place)), &mut gradient);
    names.into_iter().zip(gradient).chain([(String::new(), value)]).collect()
}

/// A capital letter after `?` is one unknown cell, wherever it is repeated. `values` has each
/// one's possible values.
#[track_caller]
fn assert_sums<Gappy: Model, Full: Model>(text: &str, values: &[(&str, &str)]) {
    let cells = values.iter().flat_map(|(letters, values)| {
        letters.chars().map(move |letter| (format!("?{letter}"), values))
    });
    let (mut gappy, mut fillings) = (text.to_owned(), vec![text.to_owned()]);
    for (cell, values) in cells {
        assert!(text.contains(&cell));
        gappy = gappy.replace(&cell, "NA");
        let each = fillings
            .iter()
            .flat_map(|text| values.split(' ').map(|value| text.replace(&cell, value)));
        fillings = each.collect();
    }
    // A filling that is refused, or that has no finite density, is impossible.
    let bound =
        fillings.iter().filter_map(|text| read::<Full>(text).bind(&crate::every_unknown()).ok());
    let terms = Vec::from_iter(bound.map(evaluate).filter(|term| term[""].is_finite()));
    let largest = terms.iter().map(|term| term[""]).reduce(f64::max).unwrap();
    let total = largest + terms.iter().map(|term| (term[""] - largest).exp()).sum::<f64>().ln();

    for instruction_set in InstructionSet::available() {
        let found = evaluate(
            read::<Gappy>(&gappy)
                .bind(&crate::every_unknown().instruction_set(instruction_set))
                .unwrap(),
        );
        assert!(found.keys().eq(terms[0].keys()), "{:?} and {:?}", found.keys(), terms[0].keys());
        for (name, found) in found {
            let slope = || terms.iter().map(|term| (term[""] - total).exp() * term[&name]).sum();
            let expected = if name.is_empty() { total } else { slope() };
            assert!(
                (found - expected).abs() < 1e-9 * (1.0 + expected.abs()),
                "{name:?}: {found}, not {expected}"
            );
        }
    }
}

macro_rules! sums {
    ($($test:ident: { $($plain:tt)* } { $($(#[$($mark:tt)*])* $gappy:ident: $cell:ident),* }
        { $($statements:tt)* } $text:expr, $values:expr;)*) => {$(
        #[test]
        fn $test() {
            model! { struct Gappy { $($(#[$($mark)*])* $gappy: Vec<Option<$cell>>,)* $($plain)* } $($statements)* }
            model! { struct Full { $($(#[$($mark)*])* $gappy: Vec<$cell>,)* $($plain)* } $($statements)* }
            assert_sums::<Gappy, Full>($text, &$values);
        }
    )*};
}

const FLAG: &str = "0 1";

sums! {
    several_kinds_in_a_row_depend_on_each_other:
    { y: Vec<f64>, x: Vec<Option<f64>> }
    { d: bool, k: u32, #[categories("c", "a", "b")] diet: String }
    {
        y ~ Normal(a[diet] + b * d + c * x + e[k] * x, exp(b * k / 3));
        x ~ LogNormal(if d { b } else { c * k }, s);
        d ~ Bernoulli(inv_logit(a[diet] + (diet == "a")));
        k ~ Binomial(2, inv_logit(c + d));
        diet ~ Categorical(share);
        share[diet] ~ Dirichlet(2);
        (a[diet], e[k], b, c) ~ Normal(0, 1);
        s ~ Exponential(1);
    }
    "y,x,d,k,diet 1.2,0.5,1,0,a 0.1,NA,?A,?B,?C -1,2,0,1,b 0.4,1.5,?D,2,c 2,NA,1,1,?E 0,1,0,0,a
     0.3,0.2,1,2,b 1,NA,0,0,c -0.5,0.9,1,?F,a 0.7,3,0,1,b 0.2,1,1,1,c",
    [("AD", FLAG), ("BF", "0 1 2"), ("CE", "a b c")];

    a_softmax_over_labels_reads_a_missing_flag:
    { y: Vec<u32>, x: Vec<f64> }
    { d: bool, diet: String }
    {
        y ~ Poisson(exp(e[diet] + 0.3 * d));
        diet ~ Categorical(softmax(a + b * d + c * x));
        d ~ Bernoulli(0.3);
        (a[diet], b[diet], c[diet], e[diet]) ~ Normal(0, 1);
    }
    "y,x,d,diet 1,0.5,1,a 0,-1,?A,?B 3,2,0,b 2,0.3,?C,c 5,1,1,?D",
    [("AC", FLAG), ("BD", "a b c")];

    ordinal_cells_are_predictors_and_outcomes:
    { y: Vec<bool>, x: Vec<Option<f64>> }
    { grade: u32, #[categories("low", "mid", "high")] pain: String }
    {
        y ~ Bernoulli(inv_logit(b * monotonic(pain, steps) + c * grade + (pain > "low")));
        pain ~ OrderedLogistic(b * x + grade, cut);
        grade ~ OrderedLogistic(c * x, cut);
        x ~ Normal(0, 1);
        cut ~ Normal(0, 1).ordered(2);
        steps ~ Dirichlet(2);
        (b, c) ~ Normal(0, 1);
    }
    "y,x,grade,pain 1,0.5,1,low 0,NA,?A,?B 1,2,3,?C 0,-1,?D,high 1,0,2,mid",
    [("AD", "1 2 3"), ("BC", "low mid high")];

    counts_are_bounded_by_each_other:
    { second: Vec<u32>, most: Vec<u32> }
    { n: u32, first: u32 }
    {
        second ~ Binomial(n - first, p);
        first ~ Binomial(n, p);
        n ~ NegativeBinomial(m, 2).truncated(1..=most);
        p ~ Beta(2, 2);
        m ~ Exponential(1);
    }
    "second,most,n,first 1,4,3,1 1,4,?A,?B 0,3,?C,2 1,5,2,?D",
    [("A", "1 2 3 4"), ("B", "0 1 2 3 4"), ("C", "1 2 3"), ("D", "0 1 2")];

    an_impossible_case_adds_no_slope:
    { seen: Vec<bool>, dose: Vec<f64>, y: Vec<f64> }
    { present: bool, dosed: bool }
    {
        seen ~ Bernoulli(present * p);
        present ~ Bernoulli(p);
        y ~ Normal(if dosed { b * ln(dose) } else { 0 }, 0.01);
        dosed ~ Bernoulli(p);
        p ~ Beta(2, 2);
        b ~ Normal(0, 1);
    }
    "seen,present,dose,dosed,y 1,?A,0,0,0.01 0,?B,2,?C,-3 0,0,3,1,0.2 1,1,1.5,?D,0",
    [("ABCD", FLAG)];

    rows_lie_in_sites_in_regions:
    { y: Vec<f64>, site: Vec<String>, #[per(site)] region: Vec<u32>, #[per(site)] u: Vec<Option<f64>> }
    { d: bool, #[per(site)] wet: bool, #[per(site)] size: u32 }
    {
        y ~ StudentT(4, a[site] + b * d * wet + c * size, 1);
        d ~ Bernoulli(inv_logit(b * wet));
        a[site] ~ Normal(c * wet + u + r[region], 1);
        wet ~ Bernoulli(inv_logit(u + size));
        size ~ Categorical([1, 2, exp(b)]);
        u ~ Normal(0, 1);
        (b, c, r[region]) ~ Normal(0, 1);
    }
    "y,site,region,u,d,wet,size 1,p,1,0.3,?A,?B,5 0,q,1,NA,1,1,?C 2,p,1,0.3,0,?B,5 -1,r,2,1,?D,?E,?F
     0.5,r,2,1,1,?E,?F 1,s,2,0,?G,0,7 0.2,t,2,0,1,1,20",
    [("ABDEG", FLAG), ("CF", "5 7 20")];

    only_the_groups_have_gaps:
    { y: Vec<f64>, z: Vec<Option<f64>>, site: Vec<u32> }
    { #[per(site)] soil: String }
    {
        [y, z] ~ MvNormal([a[soil], 0], sd = [s[soil], 1], corr = rho);
        soil ~ Categorical([1, 3]);
        a[soil] ~ Normal(0, 1);
        s[soil] ~ Exponential(1);
        rho ~ Lkj(2);
    }
    "y,z,site,soil 1,0,1,?A 2,NA,1,?A 0,1,2,clay -1,0.5,3,sand 0.3,NA,4,?B 0.1,2,1,?A",
    [("AB", "clay sand")];

    a_series_reads_its_own_row:
    { y: Vec<Option<f64>>, #[columns("u", "v")] x: Matrix }
    { shock: bool, g: u32 }
    {
        for t in 1.. { y[t] ~ Normal(b * y[t - 1] + dot(x, w[g]), if shock { 2 } else { s }); }
        shock ~ Bernoulli(0.2);
        g ~ Bernoulli(0.6);
        (b, w[g][..]) ~ Normal(0, 1);
        s ~ Exponential(1);
    }
    "y,u,v,shock,g 1,0,1,?A,0 NA,1,2,?B,1 0.5,-1,0,0,?C 2,0.3,1,?D,?E 0,1,1,1,0",
    [("ABCDE", FLAG)];
}
