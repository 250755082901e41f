//! Matrices, lists, multivariate normals, kernels and splines.

use lacuna::prelude::*;

use super::{assert_close, ln_normal, log_density, texts};
use crate::agreement::{assert_mean, assert_posterior};
use crate::{assert_mentions, nuts};

#[test]
fn coefficients_are_named_for_their_terms() -> lacuna::Result<()> {
    model! {
        struct M { y: Vec<f64>, age: Vec<Option<f64>>, bili: Vec<f64>, male: Vec<bool> }
        y ~ Normal(dot([age, ln(bili), male], g), 1);
        g[..] ~ Normal(0, 2);
        age ~ Normal(0, 1);
        let doubled = 2 * g[male];
    }
    let fit = M {
        y: vec![1.5, 0.0],
        age: vec![Some(0.0), None],
        bili: vec![1.0; 2],
        male: vec![true, false],
    }
    .sample(&nuts())?;
    assert_eq!(fit.posterior().names(), ["g[age]", "g[ln(bili)]", "g[male]", "age[1]"]);
    assert_posterior(&fit.draws(M::g).at("ln(bili)"), 0.0, 2.0);
    assert_posterior(&fit.draws(M::doubled), 2.4, 2.0 * 0.8944);
    Ok(())
}

#[test]
fn a_matrix_may_have_any_width() -> lacuna::Result<()> {
    model! { struct Any { y: Vec<f64>, x: Matrix } y ~ Normal(mu, 1); let mu = dot(x, beta); beta[..] ~ Normal(0, 2); }
    model! { struct Three { y: Vec<f64>, x: Matrix } y ~ Normal(dot(x, beta), 1); for k in 0..3 { beta[k] ~ Normal(0, 2); } }
    let (y, x) = (vec![4.0, 0.0], Matrix::from_rows([[1.0, 2.0, 3.0], [0.0; 3]])?);
    let (any, three) = (
        Any { y: y.clone(), x: x.clone() }.sample(&nuts())?,
        Three { y: y.clone(), x }.sample(&nuts())?,
    );
    for beta in [any.draws(Any::beta), three.draws(Three::beta)] {
        assert_posterior(&beta.at(0), 0.2807, 1.9285);
        assert_posterior(&beta.at(2), 0.8421, 1.2140);
    }
    assert_mean(&any.draws(Any::mu).at(0), 4.0 * 56.0 / 57.0);
    let narrow = Matrix::from_rows([[1.0, f64::NAN]; 2])?;
    assert_mentions(
        &Any { y: y.clone(), x: narrow }.sample(&nuts()).unwrap_err(),
        &["`x[..][1]`", "row 0"],
    );
    assert_mentions(
        &Three { y, x: Matrix::from_fn(2, 2, |_, _| 1.0) }.sample(&nuts()).unwrap_err(),
        &["columns of `x`", "3 element(s)"],
    );
    assert_mentions(&Any::from_table(&Table::default()).unwrap_err(), &["#[columns"]);
    Ok(())
}

#[test]
fn a_list_of_columns_may_have_gaps() -> lacuna::Result<()> {
    model! {
        struct M { x: Vec<Option<f64>>, y: Vec<Option<f64>> }
        [x, y] ~ MvNormal([0, 1], sd = [1, 2], corr = 0.6);
    }
    assert!(
        (log_density(&M { x: vec![Some(0.5)], y: vec![Some(3.0)] }, |_| 0.0) + 2.815693196).abs()
            < 1e-9
    );
    assert_posterior(
        &M { x: vec![None], y: vec![Some(3.0)] }.sample(&nuts())?.draws(M::x).at(0),
        0.6,
        0.8,
    );
    Ok(())
}

#[test]
fn one_mean_in_a_list_may_read_another_member() {
    model! {
        struct M { wage: Vec<f64>, years: Vec<f64> }
        [wage, years] ~ MvNormal([b * years, 1], sd = [1, 2], corr = 0.6);
        b ~ Flat;
    }
    let want = ln_normal(3.0, 1.0, 2.0) + ln_normal(2.0, 0.25 * 3.0 + 0.6, 0.8);
    assert_close(log_density(&M { wage: vec![2.0], years: vec![3.0] }, |_| 0.25), want);
}

#[test]
fn varying_effects_are_correlated_as_written() -> lacuna::Result<()> {
    model! {
        struct M { cafe: Vec<String>, day: Vec<u32> }
        [a[cafe], b[cafe]] ~ MvNormal([3, -1], sd = [1, 2], corr = rho);
        c[cafe][..] ~ MvNormal(centre, sd = spread, corr = rho);
        let centre[day] = 1;
        spread[day] ~ Uniform(1.999, 2.001);
        rho ~ Lkj(2);
        let listed = (a["x"] - 3) * (b["x"] + 1) * rho[0][1];
        let whole = (c["y"][5] - 1) * (c["y"][6] - 1) * rho[1][0];
    }
    let fit = M { cafe: texts("x y"), day: vec![5, 6] }.sample(&nuts())?;
    assert_posterior(&fit.draws(M::b).at("y"), -1.0, 2.0);
    assert_posterior(&fit.draws(M::c).at("x").at(6), 1.0, 2.0);
    // Under Lkj(2), the mean square of the correlation is 1/5.
    assert_mean(&fit.draws(M::listed), 2.0 / 5.0);
    assert_mean(&fit.draws(M::whole), 4.0 / 5.0);
    Ok(())
}

fn ln_bivariate_normal([x, y]: [f64; 2], variance: f64, covariance: f64) -> f64 {
    let slope = covariance / variance;
    ln_normal(x, 0.0, variance.sqrt())
        + ln_normal(y, slope * x, (variance - slope * covariance).sqrt())
}

#[test]
fn each_kernel_has_its_formula_for_positions_coordinates_and_distances() {
    macro_rules! check {
        ($kernel:ident, $correlation:expr) => {{
            model! {
                struct M { a: Vec<f64>, b: Vec<f64>, c: Vec<f64>, x: Vec<f64>, east: Vec<f64>, north: Vec<f64>, d: Matrix }
                a ~ MvNormal(0, cov = $kernel(x, 2, length, 0.5));
                b ~ MvNormal(0, cov = $kernel([east, north], 2, length, 0.5));
                c[..] ~ MvNormal(0, cov = $kernel(d, 2, length, 0.5));
                length ~ HalfFlat;
            }
            let (y, d) = (vec![0.3, -1.0], Matrix::from_rows([[0.0, 5.0], [5.0, 0.0]]).unwrap());
            let data = M { a: y.clone(), b: y.clone(), c: y, x: vec![7.0, 2.0], east: vec![0.0, 3.0], north: vec![1.0, 5.0], d };
            let correlation: fn(f64) -> f64 = $correlation;
            assert_close(log_density(&data, |_| 4f64.ln()), 3.0 * ln_bivariate_normal([0.3, -1.0], 4.5, 4.0 * correlation(1.25)) + 4f64.ln());
            data
        }};
    }
    check!(matern12, |r| (-r).exp());
    check!(matern32, |r| (1.0 + 3f64.sqrt() * r) * (-(3f64.sqrt()) * r).exp());
    check!(matern52, |r| (1.0 + 5f64.sqrt() * r + 5.0 * r * r / 3.0) * (-(5f64.sqrt()) * r).exp());
    let mut data = check!(exp_quad, |r| (-r * r / 2.0).exp());
    data.d = Matrix::from_rows([[0.0, 5.0], [4.0, 0.0]]).unwrap();
    assert_mentions(&data.sample(&nuts()).unwrap_err(), &["`d`", "symmetric"]);
    data.d = Matrix::from_fn(2, 3, |_, _| 0.0);
    assert_mentions(&data.sample(&nuts()).unwrap_err(), &["columns of `d`", "rows"]);
}

#[test]
fn a_covariance_may_be_data_times_a_parameter() {
    model! { struct M { y: Vec<f64>, kinship: Matrix } y ~ MvNormal(0, cov = v * kinship); v ~ HalfFlat; }
    let with = |r: f64| M {
        y: vec![0.3, -1.0],
        kinship: Matrix::from_rows([[1.0, r], [r, 1.0]]).unwrap(),
    };
    assert_close(
        log_density(&with(0.5), |_| 3f64.ln()),
        ln_bivariate_normal([0.3, -1.0], 3.0, 1.5) + 3f64.ln(),
    );
    assert_mentions(&with(1.5).sample(&nuts()).unwrap_err(), &["kinship", "positive definite"]);
}

#[test]
fn a_process_may_run_over_groups() -> lacuna::Result<()> {
    model! {
        struct M { site: Vec<String>, #[per(site)] x: Vec<f64> }
        f[site] ~ MvNormal(0, cov = exp_quad(x, 1, 1, 0));
    }
    let f = M { site: texts("b a b"), x: vec![1.0, 0.0, 1.0] }.sample(&nuts())?.draws(M::f);
    crate::agreement::assert_correlation(&f.at("a"), &f.at("b"), (0.0, 1.0), (-0.5f64).exp());
    assert_mean(&f.at("b").map(|f| f * f), 1.0);
    Ok(())
}

#[test]
fn splines_are_those_of_scipy() -> lacuna::Result<()> {
    model! {
        struct M { x: Vec<f64> }
        let basis = bspline(x, 6);
        let curve = dot(basis, w);
        w[..] ~ Normal(1, 1e-9);
    }
    let fit = M { x: vec![0.0, 1.0, 1.5, 4.0, 4.5, 7.0, 10.0] }.sample(&nuts())?;
    // scipy.interpolate.BSpline.design_matrix, on the knots 0, 1.5, 4.5 and 10.
    let rows = [
        (0, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        (1, [0.037037037037, 0.650205761317, 0.297942386831, 0.014814814815, 0.0, 0.0]),
        (3, [0.0, 0.002057613169, 0.458290970709, 0.467563757529, 0.072087658593, 0.0]),
        (5, [0.0, 0.0, 0.057754010695, 0.346832909148, 0.501498730044, 0.093914350113]),
        (6, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
    ];
    for (row, values) in rows {
        fit.draws(M::basis)
            .at(row)
            .iter()
            .zip(values)
            .for_each(|(basis, want)| assert_close(basis.mean(), want));
        assert_close(fit.draws(M::curve).at(row).mean(), 1.0);
    }
    Ok(())
}
