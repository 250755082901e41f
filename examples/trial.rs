//! A two-arm trial with four visits and dropout, on simulated data: under MAR, under jump to
//! reference, and by tipping point.

#[expect(dead_code, reason = "the simulation studies use the rest")]
mod support;

use lacuna::prelude::*;

use support::Study;

model! {
    /// A mixed model for repeated measures. A lower score is better, and a missed visit has no row.
    pub struct Trial {
        patient: Vec<u32>,
        visit: Vec<u32>,
        #[per(patient)] drug: Vec<bool>,
        #[per(patient)] baseline: Vec<f64>,
        #[per(patient)] last_visit: Vec<u32>,
        #[grid(patient, visit)] change: Vec<Option<f64>>,
        /// Whether those who leave the drug arm lose its effect.
        jump: bool = false,
        /// How much worse they then do.
        delta: f64 = 0.0,
    }

    change[patient][..] ~ MvNormal(mu[patient][..], sd = s, corr = rho);
    let left = drug && visit > last_visit;
    let mu = a[visit] + b[visit] * (drug && !(jump && left)) + c[visit] * (baseline - 20) + delta * left;
    let effect = mean(change, where = drug && visit == 4) - mean(change, where = !drug && visit == 4);

    (a[visit], b[visit]) ~ Normal(0, 10);
    c[visit] ~ Normal(0, 1);
    s[visit] ~ HalfNormal(10);
    rho ~ Lkj(2);
}

pub const PLACEBO: [f64; 4] = [-1.5, -2.8, -4.0, -4.8];
pub const DRUG: [f64; 4] = [-0.5, -1.5, -2.5, -3.5];
pub const SDS: [f64; 4] = [4.0, 5.0, 5.5, 6.0];
/// Between neighbouring visits.
pub const CORRELATION: f64 = 0.7;

/// The data, and the effect that seeing everybody would have shown: had all stayed on their
/// treatment, and had those who left lost its effect.
pub fn simulate(patients: u32) -> (Trial, [f64; 2]) {
    let (mut study, mut trial, mut effects) = (Study::new(0), Trial::default(), [0.0; 2]);
    for patient in 0..patients {
        let (drug, baseline) = (patient % 2 == 1, study.normal(20.0, 4.0));
        let (mut noise, mut change) = (study.normal(0.0, 1.0), [0.0; 4]);
        for at in 0..4 {
            let mean = PLACEBO[at] + f64::from(drug) * DRUG[at] - 0.3 * (baseline - 20.0);
            change[at] = mean + SDS[at] * noise;
            noise = study.normal(CORRELATION * noise, (1.0 - CORRELATION.powi(2)).sqrt());
        }
        // Those who do badly are likelier to leave, and a few of the rest miss a visit.
        let last = (0..3).find(|&at| study.happens(-1.7 + 0.15 * change[at])).unwrap_or(3);
        for at in (0..=last).filter(|&at| at == 0 || at == last || !study.happens(-3.0)) {
            trial.patient.push(patient);
            trial.visit.push(at as u32 + 1);
            trial.drug.push(drug);
            trial.baseline.push(baseline);
            trial.last_visit.push(last as u32 + 1);
            trial.change.push(Some(change[at]));
        }
        let share = if drug { 2.0 } else { -2.0 } / f64::from(patients);
        effects[0] += share * change[3];
        effects[1] += share * (change[3] - f64::from(drug && last < 3) * DRUG[3]);
    }
    (trial, effects)
}

fn main() -> lacuna::Result<()> {
    let ((trial, [on_treatment, after_jump]), nuts) = (simulate(600), Nuts::default().seed(1));
    println!("{}\n", trial.missingness()?);

    let jumping = Trial { jump: true, ..trial.clone() };
    let [mar, jump] =
        [trial.sample(&nuts)?, jumping.sample(&nuts)?].map(|fit| fit.draws(Trial::effect));
    println!("{}", side_by_side("effect", [("MAR", mar), ("jump to reference", jump)])?);
    println!("Seeing everybody would have given {on_treatment:.2} and {after_jump:.2}.\n");

    let shifts = (0..=12).step_by(2).map(f64::from);
    println!("{}", trial.tipping_point(Trial::delta, shifts, Trial::effect, 0.95, &nuts)?);
    Ok(())
}
