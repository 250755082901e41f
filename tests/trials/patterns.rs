//! An MvNormal over visits, against a plain loop over each patient's own block.

use num_dual::{Dual64, DualNum};
use std::f64::consts::TAU;

use crate::*;

model! {
    struct Serial { id: Vec<u32>, visit: Vec<u32>, #[per(id)] arm: Vec<u32>, #[per(id)] age: Vec<f64>, #[grid(id, visit)] y: Vec<Option<f64>> }
    y[id][..] ~ MvNormal(m[visit] + slope * age, sd = s[arm], corr = ar1(phi[arm]));
    (m[visit], slope) ~ Normal(0, 1);
    s[arm][visit] ~ LogNormal(0, 1);
    phi[arm] ~ Uniform(-1, 1);
}

/// Every pattern of gaps occurs if there are enough patients.
fn serial(patients: u32, visits: u32) -> Serial {
    let pairs = (0..patients).flat_map(|id| (0..visits).rev().map(move |visit| (id, visit)));
    let mut data = Serial::default();
    for (id, visit) in pairs {
        let is_seen = (id * 7 / 3) >> visit & 1 == 0;
        if is_seen || visit == 0 {
            data.id.push(id);
            data.visit.push(visit);
            data.arm.push(id % 3);
            data.age.push(f64::from(id).cos());
            data.y.push(is_seen.then(|| f64::from(id * 5 + visit).sin()));
        }
    }
    data
}

fn plain_loop(data: &Serial, coordinate: &dyn Fn(String) -> Option<Dual64>) -> Dual64 {
    let unit_normal = |z: Dual64| -z * z / 2.0 - TAU.ln() / 2.0;
    let (patients, visits) =
        (data.id.iter().max().unwrap() + 1, data.visit.iter().max().unwrap() + 1);
    let mean = |visit| coordinate(format!("m[{visit}]")).unwrap();
    let ln_sd = |arm, visit| coordinate(format!("free(s[{arm},{visit}])")).unwrap();
    let share = |arm| ((-coordinate(format!("free(phi[{arm}])")).unwrap()).exp() + 1.0).recip();
    let mut total: Dual64 = (0..visits).map(|visit| unit_normal(mean(visit))).sum();
    let slope = coordinate("slope".into()).unwrap();
    total += unit_normal(slope);
    for arm in 0..patients.min(3) {
        total += (share(arm) * (-share(arm) + 1.0)).ln();
        total += (0..visits).map(|visit| unit_normal(ln_sd(arm, visit))).sum::<Dual64>();
    }
    // Under AR(1), each seen visit depends only on the last that was seen.
    for id in 0..patients {
        let (arm, mut last) = (id % 3, None);
        for visit in 0..visits {
            let row = (0..data.y.len()).find(|&row| (data.id[row], data.visit[row]) == (id, visit));
            let observed = row.and_then(|row| data.y[row]).map(Dual64::from);
            let Some(y) = observed.or(coordinate(format!("y[{id},{visit}]"))) else { continue };
            let z = (y - mean(visit) - slope * f64::from(id).cos()) / ln_sd(arm, visit).exp();
            let (pull, before) =
                last.map_or((0.0.into(), z), |(earlier, before): (u32, Dual64)| {
                    ((share(arm) * 2.0 - 1.0).powi((visit - earlier) as i32), before)
                });
            let spread = (-pull * pull + 1.0).sqrt();
            total += unit_normal((z - pull * before) / spread) - spread.ln() - ln_sd(arm, visit);
            last = Some((visit, z));
        }
    }
    total
}

#[test]
fn the_density_is_that_of_each_patients_seen_visits() -> lacuna::Result<()> {
    for (patients, visits) in [(1, 1), (2, 3), (90, 2), (70, 4), (9, 7)] {
        let data = serial(patients, visits);
        for (set, nuts) in InstructionSet::available()
            .into_iter()
            .flat_map(|set| [(set, nuts()), (set, every_unknown())])
        {
            let mut density = data.bind(&nuts.instruction_set(set))?;
            let names = Vec::from_iter((0..density.dimension()).map(|at| density.name(at)));
            let position = Vec::from_iter((0..names.len()).map(|at| (3.0 * at as f64).cos()));
            let mut gradient = vec![0.0; names.len()];
            let value = density.log_density(&position, &mut gradient);
            for (moved, name) in names.iter().enumerate().step_by(names.len() / 30 + 1) {
                let expected = plain_loop(&data, &|wanted| {
                    let at = names.iter().position(|name| *name == wanted)?;
                    Some(Dual64::new(position[at], f64::from(at == moved)))
                });
                assert!(
                    (value - expected.re).abs() < 1e-9 * value.abs(),
                    "{value}, not {expected}"
                );
                assert!(
                    (gradient[moved] - expected.eps).abs() < 1e-8 * (1.0 + expected.eps.abs()),
                    "{name}"
                );
            }
        }
    }
    assert_eq!(serial(70, 4).explain()?.count("y", Treatment::Sampled), 0);
    assert!(serial(5000, 2).explain()?.rows("y").unwrap() < 100);
    Ok(())
}

model! {
    struct Known { id: Vec<String>, visit: Vec<u32>, #[per(id)] pull: Vec<f64>, #[grid(id, visit)] y: Vec<Option<f64>>, echo: f64 = 0.0 }
    y[id][..] ~ MvNormal(visit + if echo > 0 { echo * lag(y, first = 0) } else { 0 }, sd = 2, corr = ar1(pull));
}

fn known() -> Known {
    Known {
        id: labels("AABC"),
        visit: vec![1, 3, 1, 2],
        pull: vec![0.5, 0.5, -0.5, 0.0],
        y: cells(&[3.0, 6.0, 5.0, GAP]),
        echo: 0.0,
    }
}

#[test]
fn missed_visits_are_drawn_together_given_those_seen() -> lacuna::Result<()> {
    let y = known().sample(&nuts())?.draws(Known::y);
    assert_posterior(&y.at("A").at(2), 4.0, 2.4f64.sqrt());
    let (second, third) = (y.at("B").at(2), y.at("B").at(3));
    assert_posterior(&second, 0.0, 3f64.sqrt());
    assert_posterior(&third, 4.0, 3.75f64.sqrt());
    assert_mean(&second.combine(&third, |second, third| second * (third - 4.0))?, -1.5);
    assert_posterior(&y.at("C").at(1), 1.0, 2.0);
    assert_refused(
        &Known { pull: vec![0.5, 0.5, 1.5, 0.0], ..known() },
        &["`pull`", "B", "between -1 and 1"],
    );
    Ok(())
}

#[test]
fn a_mean_may_read_the_visit_before() -> lacuna::Result<()> {
    // B's residuals are 4, then -2 and 1 on average, and each visit adds half of the last.
    let y = Known { echo: 0.5, ..known() }.sample(&nuts())?.draws(Known::y);
    assert_posterior(&y.at("B").at(2), 2.5, 3f64.sqrt());
    assert_posterior(&y.at("B").at(3), 5.25, 3f64.sqrt());
    Ok(())
}

#[test]
fn a_matrix_for_each_arm_is_the_same_as_a_statement_for_each() -> lacuna::Result<()> {
    model! {
        struct Indexed { id: Vec<u32>, visit: Vec<u32>, #[per(id)] arm: Vec<bool>, #[grid(id, visit)] y: Vec<Option<f64>> }
        y[id][..] ~ MvNormal(0, sd = 1, corr = rho[arm]);
        rho[arm] ~ Lkj(2);
    }
    model! {
        struct Apart { id: Vec<u32>, visit: Vec<u32>, #[per(id)] arm: Vec<bool>, #[grid(id, visit)] y: Vec<Option<f64>> }
        if arm { y[id][..] ~ MvNormal(0, sd = 1, corr = rho_true); } else { y[id][..] ~ MvNormal(0, sd = 1, corr = rho_false); }
        (rho_false, rho_true) ~ Lkj(2);
    }
    let Serial { id, visit, arm, y, .. } = serial(40, 3);
    let arm = Vec::from_iter(arm.into_iter().map(|arm| arm == 1));
    let indexed = Indexed { id: id.clone(), visit: visit.clone(), arm: arm.clone(), y: y.clone() };
    assert_same_density(&indexed, &Apart { id, visit, arm, y });
    let rho = indexed.sample(&nuts())?.draws(Indexed::rho).at(true);
    assert_eq!((rho.at(2).at(0).values(), rho.at(1).at(1).mean()), (rho.at(0).at(2).values(), 1.0));
    Ok(())
}

#[test]
fn compressing_the_patients_changes_no_density() {
    model! {
        struct Tangled {
            id: Vec<u32>, visit: Vec<u32>, #[per(id)] arm: Vec<u32>, #[per(id)] age: Vec<Option<f64>>, #[grid(id, visit)] y: Vec<Option<f64>>,
        }
        y[id][..] ~ MvNormal(mu[id][..], cov = matern12(visit, exp(a * arm), 2, 0));
        let mu = b * (arm == 1) * age + if arm > 0 { exp(a * ln(arm)) } else { 0 } + c * lag(y - a, first = age);
        age ~ Normal(a, 1);
        (a, b, c) ~ Normal(0, 1);
    }
    let Serial { id, visit, arm, age, y } = serial(600, 3);
    let age = id.iter().zip(age).map(|(id, age)| (id % 50 != 7).then_some(age)).collect();
    let data = Tangled { id, visit, arm, age, y };
    let plain = nuts().without(Rewrite::Merge).without(Rewrite::Compress);
    assert_close(&at_a_point(&data, &nuts()), &at_a_point(&data, &plain));
}

#[test]
fn a_missing_flag_of_a_patient_is_summed_out() -> lacuna::Result<()> {
    model! {
        struct Flagged {
            id: Vec<String>,
            #[categories("early", "late")] visit: Vec<String>,
            #[per(id)] smokes: Vec<Option<bool>>,
            #[grid(id, visit)] y: Vec<Option<f64>>,
        }
        y[id][..] ~ MvNormal(mu[id][..], sd = 1, corr = 0.5);
        let mu = 2 * smokes;
        smokes ~ Bernoulli(0.5);
    }
    let fit = Flagged {
        id: labels("A"),
        visit: vec!["early".into()],
        smokes: vec![None],
        y: cells(&[1.5]),
    }
    .sample(&nuts())?;
    let share = 1.0 / (1.0 + (-1f64).exp());
    assert_mean(&fit.draws(Flagged::smokes).at("A"), share);
    assert_mean(&fit.draws(Flagged::y).at("A").at("late"), 0.75 + share);
    Ok(())
}
