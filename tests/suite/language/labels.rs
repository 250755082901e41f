//! Labels as indices, and factors.

use lacuna::prelude::*;

use super::{assert_close, ln_normal, log_density, texts};
use crate::agreement::assert_posterior;
use crate::read;
use crate::{assert_mentions, nuts};

#[test]
fn numbers_are_labels_and_never_positions() -> lacuna::Result<()> {
    model! { struct M { y: Vec<Option<f64>>, g: Vec<u32> } y ~ Normal(mu, 1); let mu = a[g]; a[g] ~ Normal(0, 2); }
    let fit = M {
        g: vec![4_000_000_000, 2, 10, 7, 2],
        y: vec![Some(3.0), None, Some(2.0), None, Some(1.0)],
    }
    .sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["a[2]", "a[7]", "a[10]", "a[4000000000]", "y[1]", "y[3]"]);
    for (mu, mean) in fit.draws(M::mu).iter().zip([2.4, 0.8, 1.6, 0.0, 0.8]) {
        assert_posterior(&mu, mean, if mean == 0.0 { 2.0 } else { 0.8944 });
    }
    assert_posterior(&fit.draws(M::a).at(7), 0.0, 2.0);
    assert_eq!(fit.draws(M::a).at("10").values(), fit.draws(M::mu).at(2).values());
    Ok(())
}

#[test]
fn a_value_per_group_is_one_unknown_with_one_term() -> lacuna::Result<()> {
    model! { struct M { y: Vec<f64>, g: Vec<String>, #[per(g)] u: Vec<Option<f64>> } y ~ Normal(u, 1); u ~ Normal(0, 1); }
    let data = M { y: vec![1.0, 2.0, 3.0], g: texts("A A A"), u: vec![None; 3] };
    let fit = data.sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["u[A]"]);
    assert_posterior(&fit.draws(M::u).at("A"), 1.5, 0.5);
    let filled_by_a_repeat = M { u: vec![None, Some(2.0), Some(2.0)], ..data };
    assert_close(
        log_density(&filled_by_a_repeat, |_| 0.0),
        [1.0, 2.0, 3.0, 0.0].map(|y| ln_normal(y, 2.0, 1.0)).iter().sum(),
    );
    Ok(())
}

#[test]
fn a_formula_means_its_text_in_a_row_or_in_a_group() {
    model! {
        struct M { y: Vec<f64>, county: Vec<String>, #[per(county)] state: Vec<String>, #[per(county)] u: Vec<f64> }
        let level = b[state] + 2 * standardize(u);
        a[county] ~ Normal(level, 1);
        y ~ Normal(a[county] - level, 1);
        b[state] ~ Normal(0, 1);
    }
    let data = M {
        y: vec![0.5; 4],
        county: texts("r p q p"),
        state: texts("S N N N"),
        u: vec![3.0, 1.0, 2.0, 1.0],
    };
    let at = |name: &str| {
        [("a[p]", 0.1), ("a[q]", 0.2), ("a[r]", 0.3), ("b[N]", 1.0), ("b[S]", 5.0)]
            .iter()
            .find(|known| known.0 == name)
            .unwrap()
            .1
    };
    // Each county counts once, so u has mean 2 and sd 1.
    let (p, q, r) = (0.1 - (1.0 - 2.0), 0.2 - 1.0, 0.3 - (5.0 + 2.0));
    let want = [p, q, r, 1.0, 5.0].map(|a| ln_normal(a, 0.0, 1.0)).iter().sum::<f64>()
        + [r, p, q, p].map(|a| ln_normal(0.5, a, 1.0)).iter().sum::<f64>();
    assert_close(log_density(&data, at), want);
    assert_eq!(data.sample(&nuts()).unwrap().draws(M::level).labels(), ["p", "q", "r"]);
}

#[test]
fn columns_can_share_their_levels() {
    model! {
        struct M { margin: Vec<f64>, #[levels(team)] home: Vec<String>, #[levels(team)] away: Vec<String> }
        margin ~ Normal(skill[home] - skill[away] + rivalry[home][away], 1);
        skill[team] ~ Flat;
        rivalry[home][away] ~ Normal(skill[away], 1);
    }
    let data = M { margin: vec![1.0, 2.0], home: texts("b a"), away: texts("c b") };
    let at = |name: &str| {
        [("skill[a]", 1.0), ("skill[b]", 3.0), ("rivalry[b,c]", 7.0)]
            .iter()
            .find(|known| known.0 == name)
            .map_or(0.0, |known| known.1)
    };
    let rivalries =
        [1.0, 1.0, 1.0, 3.0, 3.0, 3.0, 0.0, 7.0, 0.0].map(|gap| ln_normal(gap, 0.0, 1.0));
    assert_close(
        log_density(&data, at),
        ln_normal(1.0, 10.0, 1.0) + ln_normal(2.0, -2.0, 1.0) + rivalries.iter().sum::<f64>(),
    );
}

model! {
    struct Trial {
        y: Vec<f64>,
        arm: Vec<String>,
        #[categories("low", "medium", "high")] dose: Vec<String>,
        #[true_if = "2"] hyp: Vec<bool>,
        #[label] patient: Vec<String>,
    }

    y ~ Normal(b[arm] + 10 * hyp + 100 * (dose >= "medium") + 1000 * (arm == "drug") + noise[row], 1);
    b[arm] ~ Normal(0, 2).reference("placebo");
    noise[row] ~ Normal(0, 1e-6);
    let contrast = b["drug"] - b["placebo"];
}

const TRIAL: &str = "patient,y,arm,dose,hyp\nAnn,10,placebo,low,2\nNA,1101.5,drug,high,1.0\nCy,100,placebo,medium,1\n";

#[test]
fn factors_have_a_reference_an_order_and_codes() -> lacuna::Result<()> {
    let fit = read::<Trial>(TRIAL)?.sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["b[drug]", "noise[0]", "noise[1]", "noise[2]"]);
    assert_posterior(&fit.draws(Trial::contrast), 1.2, 0.8944);
    assert_eq!(fit.draws(Trial::b).at("placebo").interval(1.0), (0.0, 0.0));
    assert_eq!(fit.draws(Trial::y).at("Cy").mean(), 100.0);
    assert!(fit.summary().to_string().contains("noise[1] NA"));
    Ok(())
}

#[test]
fn a_label_that_does_not_fit_is_named() {
    let refused = |text: String, parts: &[&str]| {
        assert_mentions(
            &read::<Trial>(text).and_then(|data| data.sample(&nuts())).unwrap_err(),
            parts,
        );
    };
    refused(TRIAL.replace("placebo", "Placebo"), &["`arm`", "\"placebo\"", "\"Placebo\""]);
    refused(TRIAL.replace("high", "huge"), &["`dose`", "row 1", "\"huge\"", "\"medium\""]);
    refused(TRIAL.replace("medium,1", "medium,3"), &["`hyp`", "row 2", "\"3\"", "third"]);
    refused(TRIAL.replace("drug", ""), &["`arm`", "row 1", "missing"]);
    refused(TRIAL.replace("drug", "N/A"), &["`arm`", "row 1", "missing", "#[categories"]);
    model! { struct Regions { #[categories("EU", "NA")] region: Vec<String> } region ~ Categorical(p = share); share ~ Dirichlet(1); }
    assert_eq!(read::<Regions>("region\nNA\nEU\n").unwrap().region, ["NA", "EU"]);
    assert_eq!(read::<Regions>("region\nZu\u{308}rich\n").unwrap().region, ["Zürich"]);
    let latin1 = [b"patient,y,arm,dose,hyp\n".as_slice(), b"Zo\xeb,1,drug,low,1\n"].concat();
    assert_mentions(&read::<Trial>(latin1).unwrap_err(), &["`patient`", "UTF-8"]);
}

#[test]
fn a_category_has_a_conjugate_share() -> lacuna::Result<()> {
    model! { struct M { diet: Vec<String> } diet ~ Categorical(share); share[diet] ~ Dirichlet(2); }
    let share = M { diet: texts("nuts fruit fruit leaves fruit") }.sample(&nuts())?.draws(M::share);
    for (label, alpha) in [("fruit", 5.0), ("leaves", 3.0), ("nuts", 3.0)] {
        assert_posterior(
            &share.at(label),
            alpha / 11.0,
            f64::sqrt(alpha * (11.0 - alpha) / (121.0 * 12.0)),
        );
    }
    Ok(())
}

#[test]
fn a_softmax_takes_a_list_or_a_variable_and_never_overflows() {
    model! { struct Listed { y: Vec<String>, x: Vec<f64> } y ~ Categorical(softmax([0, b * x, 2 * b * x])); b ~ Flat; }
    model! { struct Whole { y: Vec<String>, x: Vec<f64> } y ~ Categorical(softmax(b * x)); b[y] ~ Flat.reference("a"); }
    let (y, x) = (texts("c a b"), vec![0.5, 900.0, -1.0]);
    let want = (1.0 - (1.0 + 0.5f64.exp() + 1f64.exp()).ln()) - 1800.0
        + (-1.0 - (1.0 + (-1f64).exp() + (-2f64).exp()).ln());
    assert_close(log_density(&Listed { y: y.clone(), x: x.clone() }, |_| 1.0), want);
    assert_close(
        log_density(
            &Whole { y, x: x.clone() },
            |name| if name.contains("[b]") { 1.0 } else { 2.0 },
        ),
        want,
    );
    assert_mentions(
        &Listed { y: texts("a b b"), x }.sample(&nuts()).unwrap_err(),
        &["labels of `y`", "3 element(s)"],
    );
}

#[test]
fn a_monotonic_effect_runs_from_none_to_all() -> lacuna::Result<()> {
    model! {
        struct M { #[categories("school", "college", "degree", "doctorate")] education: Vec<String> }
        let effect = monotonic(education, delta);
        delta ~ Dirichlet([1, 2, 5]);
    }
    let fit = M { education: texts("doctorate school degree") }.sample(&nuts())?;
    assert_eq!(fit.draws(M::delta).labels(), ["college", "degree", "doctorate"]);
    let effect = fit.draws(M::effect);
    assert!(effect.at(0).values().iter().all(|all| (all - 1.0).abs() < 1e-14));
    assert_eq!(effect.at(1).interval(1.0), (0.0, 0.0));
    assert_posterior(&effect.at(2), 3.0 / 8.0, f64::sqrt(15.0 / (64.0 * 9.0)));
    Ok(())
}

#[test]
fn ordered_text_is_an_ordinal_outcome() {
    model! { struct Text { #[categories("no", "maybe", "yes")] y: Vec<String> } y ~ OrderedLogistic(a, [-1, 2]); a ~ Flat; }
    let below = |cut: f64| 1.0 / (1.0 + (0.5 - cut).exp());
    let want = (1.0 - below(2.0)).ln() + 2.0 * (below(2.0) - below(-1.0)).ln() + below(-1.0).ln();
    assert_close(log_density(&Text { y: texts("yes maybe no maybe") }, |_| 0.5), want);
}

#[test]
fn every_group_has_the_reference_fixed() -> lacuna::Result<()> {
    model! { struct M { y: Vec<f64>, g: Vec<String>, h: Vec<String> } y ~ Normal(b[g][h], 1); b[g][h] ~ Normal(0, 1).reference("n"); }
    let fit = M { y: vec![1.0, 2.0, 3.0], g: texts("a b a"), h: texts("n m o") }.sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["b[a,m]", "b[a,o]", "b[b,m]", "b[b,o]"]);
    assert_posterior(&fit.draws(M::b).at("b").at("m"), 1.0, 0.5f64.sqrt());
    Ok(())
}
