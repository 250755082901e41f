//! Each plot of a fit shows the fit's own numbers.

use lacuna::prelude::*;

use crate::clinic::{CLINIC, Clinic, DIETS, MILK, SITES, clinic};
use crate::picture::*;
use crate::support::{assert_mentions, milk::Milk, nuts, published_milk};

#[test]
fn a_scatter_fills_observed_points_and_leaves_imputed_ones_open() -> lacuna::Result<()> {
    let (milk, picture) =
        (published_milk(), Picture::new(&MILK.plot_scatter(Milk::neocortex, Milk::kcal)?));
    let (mut seen, mut means, mut intervals) = (Vec::new(), Vec::new(), Vec::new());
    for (row, (neocortex, &kcal)) in milk.neocortex.iter().zip(&milk.kcal).enumerate() {
        let draws = MILK.draws(Milk::neocortex).at(row);
        let (low, high) = draws.interval(0.89);
        if let Some(neocortex) = *neocortex {
            seen.extend([neocortex, kcal]);
        } else {
            means.extend([draws.mean(), kcal]);
            intervals.extend([low, kcal, high, kcal]);
        }
    }
    let panel = &picture.panels[0];
    assert_near(panel.values(panel.filled(BLUE)[0]).as_flattened(), &seen, 1e-3);
    assert_near(panel.values(panel.filled(WHITE)[0]).as_flattened(), &means, 1e-3);
    assert_near(panel.values(panel.stroked(INK)[0]).as_flattened(), &intervals, 1e-3);
    Ok(())
}

#[test]
fn a_scatter_pairs_variables_on_different_axes() -> lacuna::Result<()> {
    let count = |plot: Plot, colour| Picture::new(&plot).panels[0].filled(colour)[0].points.len();
    assert_eq!(count(CLINIC.plot_scatter(Clinic::funding, Clinic::visits)?, BLUE), 20);
    assert_eq!(count(CLINIC.plot_scatter(Clinic::funding, Clinic::a)?, WHITE), 3);
    assert_eq!(count(CLINIC.plot_scatter(Clinic::a, Clinic::d)?, WHITE), 6);
    let apart = CLINIC.plot_scatter(Clinic::share, Clinic::score).unwrap_err();
    assert_mentions(&apart, &["`score`", "`share`", "share no rows"]);
    Ok(())
}

#[test]
fn a_forest_has_each_mean_and_interval_beside_its_name() -> lacuna::Result<()> {
    let picture = Picture::new(&MILK.plot_forest((Milk::neocortex, Milk::b_n))?);
    let panel = &picture.panels[0];
    let (means, intervals) = (&panel.filled(INK)[0].points, &panel.stroked(BLUE)[0].points);
    assert!(means.len() == 13 && means.is_sorted_by_key(|mean| mean[1]));
    for (mean, [low, high]) in means.iter().zip(intervals.as_chunks().0) {
        let draws = MILK.posterior().draws(panel.label(1, mean[1])).unwrap();
        let found = [mean, low, high].map(|point| panel.read(0, point[0]));
        assert_near(&found, &[draws.mean(), draws.interval(0.89).0, draws.interval(0.89).1], 1e-3);
    }
    Ok(())
}

#[test]
fn a_density_shades_its_interval_and_a_label_has_bars() -> lacuna::Result<()> {
    let picture = Picture::new(&MILK.plot_density(Milk::b_n)?);
    let (panel, (low, high)) = (&picture.panels[0], MILK.draws(Milk::b_n).interval(0.89));
    let shaded = &panel.filled(PALE)[0].points;
    let ends = [0, shaded.len() / 2].map(|at| panel.read(0, shaded[at][0]));
    assert_near(&ends, &[low, high], 1e-3);

    let picture = Picture::new(&CLINIC.plot_density("diet[2]")?);
    let (panel, diet) = (&picture.panels[0], CLINIC.draws(Clinic::diet).at(2));
    let bars = panel.filled(SKY)[0].points.as_chunks::<4>().0;
    assert_eq!(bars.len(), DIETS.len());
    for [_, _, [end, side], _] in bars {
        let share = diet.probability(panel.label(1, *side)).unwrap();
        assert_near(&[panel.read(0, *end)], &[share], 1e-3);
    }
    Ok(())
}

#[test]
fn pairs_and_traces_mark_each_divergence_where_it_lies() -> lacuna::Result<()> {
    model! { struct Edge {} x ~ Normal(0, 1); y ~ Normal(sqrt(x + 2.2), 1); }
    let fit = Edge {}.sample(&nuts()).or_else(|error| error.fit().ok_or(error))?;
    let (x, diagnostics) = (fit.draws(Edge::x), fit.diagnostics());
    let wanted = Vec::from_iter(diagnostics.divergent_draws().iter().map(|&draw| x.values()[draw]));
    assert!((1..=200).contains(&wanted.len()), "{} divergences", wanted.len());
    let apexes = |mark: &Mark| Vec::from_iter(mark.points.iter().step_by(3).copied());

    let pairs = Picture::new(&fit.plot_pairs(..)?);
    let panel = &pairs.panels[1];
    let found = apexes(panel.filled(VERMILION)[0]).into_iter().map(|[x, _]| panel.read(0, x));
    assert_near(&Vec::from_iter(found), &wanted, 1e-2);
    let trace = Picture::new(&fit.plot_trace(Edge::x)?);
    assert_eq!(apexes(trace.panels[0].filled(INK)[0]).len(), wanted.len());
    Ok(())
}

#[test]
fn the_missingness_plot_marks_each_pattern_over_its_count() -> lacuna::Result<()> {
    let picture = Picture::new(&published_milk().missingness()?.plot());
    let panel = &picture.panels[0];
    let [[left, top], _, [right, bottom], _] = panel.filled(VERMILION)[0].points[..] else {
        panic!()
    };
    assert_eq!(panel.label(0, left.midpoint(right)), "12");
    assert_eq!(panel.label(1, top.midpoint(bottom)), "neocortex (41%)");
    Ok(())
}

#[test]
fn calibration_bars_count_every_simulation() -> lacuna::Result<()> {
    model! { struct One { y: Vec<f64> } y ~ Normal(mu, 1); mu ~ Normal(0, 1); }
    let calibration = One { y: vec![0.0] }.calibrate(&nuts().chains(1).draws(100), 60)?;
    let picture = Picture::new(&calibration.plot());
    let (panel, ranks) = (&picture.panels[0], &calibration.rows()[0].ranks);
    let bars = panel.values(panel.filled(BLUE)[0]);
    let count = |bin: u8| ranks.iter().filter(|&&rank| (4.0 * rank) as u8 == bin).count() as f64;
    let tops = Vec::from_iter(bars.chunks(4).map(|corners| corners[2][1]));
    assert_near(&tops, &[0, 1, 2, 3].map(count), 0.02);
    Ok(())
}

#[test]
fn labels_stay_text_in_every_plot() -> lacuna::Result<()> {
    let each = (Clinic::a, Clinic::d, Clinic::constant);
    for plot in [
        CLINIC.plot_trace(each)?,
        CLINIC.plot_rank(each)?,
        CLINIC.plot_density(each)?,
        CLINIC.plot_forest(each)?,
        CLINIC.plot_pairs((Clinic::diet, each))?,
        CLINIC.plot_scatter(Clinic::site, Clinic::diet)?,
    ] {
        assert!(Picture::new(&plot.title(SITES[0])).says(SITES[0]));
    }
    Ok(())
}

#[test]
fn an_element_is_found_by_its_name_whatever_commas_its_labels_have() -> lacuna::Result<()> {
    let picture = Picture::new(&CLINIC.plot_forest(format!("d[{},{}]", DIETS[1], SITES[1]))?);
    let panel = &picture.panels[0];
    let mean = CLINIC.draws(Clinic::d).at(DIETS[1]).at(SITES[1]).mean();
    assert_near(&[panel.read(0, panel.filled(INK)[0].points[0][0])], &[mean], 1e-3);
    Ok(())
}

#[test]
fn what_cannot_be_plotted_says_why() -> lacuna::Result<()> {
    for (result, reason) in [
        (MILK.plot_trace(Milk::kcal), "none of its cells is imputed"),
        (CLINIC.plot_density(Clinic::unit), "it is a constant"),
        (CLINIC.plot_forest(Clinic::diet), "is a label"),
        (MILK.plot_pairs(Milk::a), "needs two numbers"),
        (MILK.plot_density("neocortex[29]"), "no variable or element `neocortex[29]`"),
        (MILK.plot_forest([""; 0]), "no unknowns"),
        (published_milk().sample(&nuts().chains(1))?.plot_rank(..), "only one"),
    ] {
        let error = result.unwrap_err();
        assert!(matches!(error, lacuna::Error::Inapplicable(_)));
        assert_mentions(&error, &[reason]);
    }
    Ok(())
}

#[test]
fn plots_of_many_rows_and_labels_are_small_and_say_what_they_leave_out() -> lacuna::Result<()> {
    let sites = Vec::from_iter((0..600).map(|site| format!("site {site}")));
    let fit = clinic(6000, &sites).sample(&nuts().chains(2).warmup(20).draws(5))?;
    for (plot, note) in [
        (fit.plot_scatter(Clinic::site, Clinic::score)?, "200 of 857 imputed points are shown"),
        (fit.plot_scatter(Clinic::funding, Clinic::score)?, "Darker dots hold more points"),
        (fit.plot_forest(Clinic::a)?, "500 of 600 are shown"),
        (fit.plot_trace(..)?, "The first 12 of 1,803 are shown"),
    ] {
        let picture = Picture::new(&plot);
        assert!(picture.says(note) && picture.svg.len() < 120_000, "{:?}", picture.texts);
    }
    Ok(())
}
