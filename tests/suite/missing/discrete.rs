//! Discrete unknowns: their draws, their tables and their limits.

use lacuna::prelude::*;

use super::read;
use crate::agreement::{assert_mean, assert_posterior};
use crate::{assert_mentions, nuts};

#[track_caller]
fn assert_share(draws: &Draws, value: f64, share: f64) {
    assert_mean(&draws.map(|x| f64::from(x == value)), share);
}

fn normal(x: f64) -> f64 {
    (-0.5 * x * x).exp()
}

model! {
    struct Pets { #[label] name: Vec<String>, kg: Vec<f64>, kind: Vec<Option<String>> }
    kg ~ Normal(typical[kind], 1);
    let typical[kind] = 1 + (kind == "cat") + 2 * (kind == "=dog");
    let expected = typical[kind];
    kind ~ Categorical([1, 1, 2]);
}

#[test]
fn a_missing_label_is_reported_by_label() -> lacuna::Result<()> {
    let pets: Pets = read(r#"name,kg,kind Rex,3,=dog Tom,2,cat Nemo,1,"NA" Who,2.5,NA Far,90,"#);
    let fit = pets.sample(&nuts())?;
    let who = fit.draws(Pets::kind).at("Who");
    let weights = [normal(0.5), normal(1.5), 2.0 * normal(0.5)];
    let total: f64 = weights.iter().sum();
    for (code, (label, share)) in who.probabilities().into_iter().enumerate() {
        assert_eq!((&*label, Some(share)), (["=dog", "NA", "cat"][code], who.probability(&label)));
        assert_share(&who, code as f64, weights[code] / total);
    }
    let expected = who.map(|code| [3.0, 1.0, 2.0][code as usize]);
    assert_eq!(fit.draws(Pets::expected).at(3).values(), expected.values());
    assert_eq!(fit.draws(Pets::kind).at(1).probability("cat"), Some(1.0));

    let summary = fit.summary();
    assert!(summary.trouble().is_empty() && summary.rows()[0].mean.is_nan(), "{summary}");
    assert_eq!(summary.rows()[0].probabilities, who.probabilities());
    assert!(summary.to_string().ends_with("=dog: 1.00, NA: 0.00, cat: 0.00"), "{summary}");

    let file = tempfile::NamedTempFile::new().unwrap();
    fit.write_csv(&file)?;
    let text = std::fs::read_to_string(&file).unwrap();
    assert!(text.lines().skip(1).all(|line| line.ends_with(",\"'=dog\"")));
    Ok(())
}

#[test]
fn cells_of_one_row_are_drawn_together() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, a: Vec<Option<bool>>, b: Vec<Option<bool>> }
        y ~ Normal(a + b, 0.1);
        (a, b) ~ Bernoulli(0.5);
        let both = a + b;
    }
    let fit = read::<M>("y,a,b 1,NA,NA").sample(&nuts())?;
    assert_mean(&fit.draws(M::a).at(0), 0.5);
    assert_eq!(fit.draws(M::both).at(0).probabilities(), [("1".into(), 1.0)]);
    Ok(())
}

#[test]
fn a_group_is_drawn_before_its_rows() -> lacuna::Result<()> {
    model! {
        struct M { seen: Vec<Option<bool>>, heard: Vec<bool>, site: Vec<String> }
        heard ~ Bernoulli(if seen { 0.9 } else { 0.2 });
        seen ~ Bernoulli(0.5 * occupied[site]);
        occupied[site] ~ Bernoulli(if wet { 0.8 } else { 0.4 });
        wet ~ Bernoulli(0.5);
        let ghost = seen && !occupied[site];
    }
    let fit = read::<M>("seen,heard,site 0,0,a NA,1,a 1,1,b").sample(&nuts())?;
    // The weight of site a, with wet summed out given that b is occupied.
    let (occupied, empty) = (0.8 * 0.8 + 0.4 * 0.4, 0.8 * 0.2 + 0.4 * 0.6);
    let [seen, unseen, none] = [occupied * 0.25 * 0.9, occupied * 0.25 * 0.2, empty * 0.2];
    assert_mean(&fit.draws(M::seen).at(1), seen / (seen + unseen + none));
    assert_mean(&fit.draws(M::occupied).at("a"), (seen + unseen) / (seen + unseen + none));
    let wet = 0.8 * (0.8 * 0.25 * 1.1 + 0.2 * 0.2);
    assert_mean(&fit.draws(M::wet), wet / (seen + unseen + none));
    assert_eq!(
        (fit.draws(M::occupied).at("b").mean(), fit.draws(M::ghost).at(1).mean()),
        (1.0, 0.0)
    );
    Ok(())
}

#[test]
fn latent_classes_give_the_density_of_a_mixture() -> lacuna::Result<()> {
    model! {
        struct Classes { y: Vec<f64> }
        y ~ Normal(mu[class[row]], 1);
        class[row] ~ Categorical([p, 1 - p]);
        mu ~ Normal(0, 3).ordered(2);
        p ~ Beta(2, 2);
    }
    model! {
        struct Mixed { y: Vec<f64> }
        y ~ Mixture([(p, Normal(mu[0], 1)), (1 - p, Normal(mu[1], 1))]);
        mu ~ Normal(0, 3).ordered(2);
        p ~ Beta(2, 2);
    }
    let y = vec![-2.0, 0.3, 2.5];
    let (position, mut slopes) = ([-1.0, 0.7, 0.2], [[0.0; 3]; 2]);
    let classes =
        Classes { y: y.clone() }.bind(&crate::nuts())?.log_density(&position, &mut slopes[0]);
    let mixed = Mixed { y }.bind(&crate::nuts())?.log_density(&position, &mut slopes[1]);
    assert!((classes - mixed).abs() < 1e-12);
    assert!((0..3).all(|at| (slopes[0][at] - slopes[1][at]).abs() < 1e-12));
    Ok(())
}

#[test]
fn a_change_point_is_one_discrete_parameter() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64> }
        y ~ Normal(row >= change, 1);
        change ~ Binomial(3, 0.5);
    }
    let y = [0.2, 0.9, 0.4];
    let change = M { y: y.into() }.sample(&nuts())?.draws(M::change);
    let weight = |change: usize| {
        [1.0, 3.0, 3.0, 1.0][change]
            * (0..3).map(|row| normal(y[row] - f64::from(row >= change))).product::<f64>()
    };
    (0..4).for_each(|at| {
        assert_share(&change, at as f64, weight(at) / (0..4).map(weight).sum::<f64>())
    });
    Ok(())
}

#[test]
fn a_cell_whose_bounds_depend_on_a_missing_flag_stays_inside_them() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<bool>, x: Vec<Option<f64>>, wide: Vec<Option<bool>> }
        y ~ Bernoulli(x / 2);
        x ~ Uniform(0, 1 + wide);
        wide ~ Bernoulli(0.5);
        let room = 1 + wide - x;
    }
    let fit = read::<M>("y,x,wide 1,NA,NA 0,1.5,NA").sample(&nuts())?;
    assert_mean(&fit.draws(M::wide).at(0), 2.0 / 3.0);
    assert_mean(&fit.draws(M::x).at(0), 10.0 / 9.0);
    assert!(fit.draws(M::room).at(0).quantile(0.0) > 0.0);
    assert_eq!(fit.draws(M::wide).at(1).mean(), 1.0);
    Ok(())
}

#[test]
fn an_outcome_is_drawn_afterwards_from_whatever_it_follows() -> lacuna::Result<()> {
    model! {
        struct M {
            count: Vec<Option<u32>>, big: Vec<Option<u32>>, rare: Vec<Option<u32>>, far: Vec<Option<u32>>,
            grade: Vec<Option<u32>>, size: Vec<Option<u32>>, flag: Vec<Option<bool>>, spent: Vec<Option<f64>>,
            #[categories("low", "high")] pain: Vec<Option<String>>,
        }
        count ~ Poisson(rate);
        rate ~ Gamma(2, 1);
        big ~ Binomial(4000000, 0.5);
        rare ~ Hurdle(0.25, Poisson(0.001));
        far ~ Poisson(1).truncated(30..);
        grade ~ OrderedLogistic(0, [-1, 1]);
        size ~ Categorical([1, 3]);
        flag ~ Bernoulli(0.2);
        spent ~ Hurdle(0.5, Exponential(2));
        pain ~ OrderedLogistic(1, [0]);
        extra ~ Poisson(3);
    }
    let text = "count,big,rare,far,grade,size,flag,spent,pain 4,NA,0,30,1,10,1,0,low 3,NA,1,31,3,50,0,1,low ,,,,,,,,NA";
    let mut data: M = read(text);
    data.pain[2] = None;
    assert_eq!(data.bind(&crate::nuts())?.dimension(), 1);
    let fit = data.sample(&nuts())?;
    // The rate is Gamma(9, 3), so a new count is negative binomial.
    assert_posterior(&fit.draws(M::count).at(2), 3.0, 2.0);
    assert_posterior(&fit.draws(M::big).at(2), 2e6, 1000.0);
    assert_mean(&fit.draws(M::rare).at(2), 0.75 * 1.0005);
    assert_share(&fit.draws(M::far).at(2), 30.0, 0.967_775);
    assert_share(&fit.draws(M::grade).at(2), 1.0, 0.268_941);
    assert_share(&fit.draws(M::size).at(2), 50.0, 0.75);
    assert_mean(&fit.draws(M::flag).at(2), 0.2);
    assert_share(&fit.draws(M::spent).at(2), 0.0, 0.5);
    assert_mean(&fit.draws(M::spent).at(2), 0.25);
    assert_share(&fit.draws(M::pain).at(2), 1.0, 0.731_059);
    assert_posterior(&fit.draws(M::extra), 3.0, 3f64.sqrt());
    Ok(())
}

#[test]
fn a_missing_outcome_still_keeps_its_rate_positive() -> lacuna::Result<()> {
    model! { struct M { k: Vec<Option<u32>>, x: Vec<f64> } k ~ Poisson(1 + b * x); b ~ Uniform(-2, 2); }
    let mut density = read::<M>("k,x NA,1").bind(&crate::nuts())?;
    // At these coordinates b is -0.92 and -1.08.
    assert!(density.log_density(&[-1.0], &mut [0.0]).is_finite());
    assert!(!density.log_density(&[-1.2], &mut [0.0]).is_finite());
    Ok(())
}

#[test]
fn an_outcome_may_have_a_far_mode_for_each_value_of_a_missing_flag() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<Option<f64>>, d: Vec<Option<bool>> }
        y ~ Normal(100 * d, 1);
        d ~ Bernoulli(0.3);
    }
    assert_posterior(
        &read::<M>("y,d NA,NA 1,0").sample(&nuts())?.draws(M::y).at(0),
        30.0,
        2101f64.sqrt(),
    );
    Ok(())
}

#[test]
fn an_index_runs_over_its_support_even_where_no_row_has_the_label() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, g: Vec<Option<u32>>, d: Vec<Option<bool>> }
        y ~ Normal(a[g] + b[d], 1);
        g ~ Binomial(2, 0.5);
        d ~ Bernoulli(0.5);
        (a[g], b[d]) ~ Normal(0, 1);
    }
    let fit = read::<M>("y,g,d 0,1,1 0,NA,NA").sample(&nuts())?;
    assert_eq!(fit.draws(M::a).labels(), ["0", "1", "2"]);
    assert_eq!(fit.draws(M::b).labels(), ["false", "true"]);
    Ok(())
}

#[test]
fn only_the_cells_that_a_row_lacks_count_towards_its_limit() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, a: Vec<Option<u32>>, b: Vec<Option<u32>>, c: Vec<Option<u32>>, apart: Vec<Option<u32>>, z: Vec<f64> }
        y ~ Normal(a + b + c, 50);
        z ~ Normal(apart, 1);
        (a, b, c, apart) ~ Binomial(999, 0.5);
    }
    let rows = "y,a,b,c,apart,z 1500,NA,500,500,NA,500 1500,500,NA,500,1,1 1500,500,500,NA,1,1";
    read::<M>(rows).sample(&nuts().draws(10))?;
    let error = read::<M>(&format!("{rows} 1500,NA,500,NA,1,1")).sample(&nuts()).unwrap_err();
    assert_mentions(&error, &["`a`, `c`, row 3", "1000000 combinations", "65536"]);
    Ok(())
}

#[test]
fn what_no_value_of_a_missing_cell_can_mend_is_an_error() {
    model! {
        struct Trials { k: Vec<u32>, n: Vec<Option<u32>> }
        k ~ Binomial(n, p);
        n ~ Poisson(3).truncated(..=5);
        p ~ Beta(1, 1);
    }
    let error = |text| read::<Trials>(text).sample(&nuts()).unwrap_err();
    assert_mentions(&error("k,n 1,2 9,NA"), &["row 1", "summed over `n`"]);
    assert_mentions(&error("k,n 1,NA 3,2"), &["`k`", "row 1", "`n` or less"]);
    assert_mentions(&error("k,n 1,NA 3,6"), &["`n`", "row 1", "5 or less"]);

    model! { struct Log { y: Vec<f64>, n: Vec<Option<u32>> } y ~ Normal(ln(n), 1); n ~ Binomial(3, 0.5); }
    let error = read::<Log>("y,n 1,2 1,NA").sample(&nuts()).unwrap_err();
    assert_mentions(&error, &["`n`", "row 1", "ln(n)", "is 0"]);

    model! {
        struct Index { y: Vec<f64>, n: Vec<Option<u32>> }
        y ~ Normal(a[n + 1], 1);
        n ~ Binomial(2, 0.5);
        for i in 0..3 { a[i] ~ Normal(0, 1); }
    }
    assert_mentions(
        &read::<Index>("y,n 1,0 1,NA").sample(&nuts()).unwrap_err(),
        &["row 1", "0..3", "is 3"],
    );

    model! {
        struct Listed { y: Vec<f64>, #[categories(0, 1)] g: Vec<Option<u32>> }
        y ~ Normal(a[g], 1);
        g ~ Binomial(2, 0.5);
        a[g] ~ Normal(0, 1);
    }
    assert_mentions(
        &read::<Listed>("y,g 1,0 1,NA").sample(&nuts()).unwrap_err(),
        &["`g`", "row 1", "be 2"],
    );

    let unlabelled = read::<Pets>("name,kg,kind a,1,NA").sample(&nuts()).unwrap_err();
    assert_mentions(&unlabelled, &["`kind`", "#[categories"]);
}
