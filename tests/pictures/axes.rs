//! Ticks and sizes, for numbers of any magnitude.

use lacuna::prelude::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::picture::{BLUE, Picture, assert_near, value};

fn line(points: &[(f64, f64)]) -> Plot {
    Plot::curves([("", points.to_vec())]).x_title("x")
}

/// What a title such as `x − 1,000 (× 10⁻³)` adds to each label, and multiplies it by.
fn offset_and_factor(title: &str) -> (f64, f64) {
    let (sum, power) = title.split_once(" (× 10").unwrap_or((title, "⁰)"));
    let digit =
        |raised| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".chars().zip("0123456789-".chars()).find(|pair| pair.0 == raised);
    let power = String::from_iter(power.chars().filter_map(digit).map(|pair| pair.1));
    let offset = match sum.split(' ').collect::<Vec<_>>()[..] {
        ["x", "−", offset] => value(offset),
        ["x", "+", offset] => -value(offset),
        _ => 0.0,
    };
    (offset, value(&format!("1e{power}")))
}

#[test]
fn any_range_reads_back_from_its_ticks_and_title() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..1000 {
        let magnitude = if rng.random() { 8.0 } else { 280.0 };
        let span = 10f64.powf(rng.random_range(-magnitude..magnitude));
        let low = span * 10f64.powf(rng.random_range(-2.0..11.0)) * rng.random_range(-1.0..1.0);
        let plot = line(&[(low, 0.0), (low + span, 1.0)]).width(rng.random_range(60.0..200.0));
        let picture = Picture::new(&plot);
        let title = picture.texts.iter().find(|text| text.starts_with('x')).unwrap();
        let ((offset, factor), panel) = (offset_and_factor(title), &picture.panels[0]);
        let ends = panel.values(panel.stroked(BLUE)[0]);
        let ends = Vec::from_iter(ends.iter().map(|end| (offset - low + factor * end[0]) / span));
        assert_near(&ends, &[0.0, 1.0], 2e-3);
        for [(left, first), (right, second)] in panel.ticks[0].array_windows() {
            // Helvetica's digits are 0.556 of its size, and its points and commas half that.
            let width = |label: &str| {
                label.chars().count() as f64 - label.matches(['.', ',']).count() as f64 / 2.0
            };
            assert!(right - left > 7.0 * 0.556 * (width(first) + width(second)) / 2.0, "{title}");
        }
    }
}

#[test]
fn a_logarithmic_axis_spaces_powers_of_ten_evenly_and_says_what_it_leaves_out() {
    let picture = Picture::new(&line(&[(0.0, 0.0), (0.01, 0.0), (1000.0, 1.0)]).log_x());
    let (places, labels): (Vec<_>, Vec<_>) = picture.panels[0].ticks[0].iter().cloned().unzip();
    assert_eq!(labels, ["0.01", "0.1", "1", "10", "100", "1,000"]);
    let ends = &picture.panels[0].stroked(BLUE)[0].points;
    assert_near(&[ends[0][0], ends[1][0]], &[places[0], places[5]], 0.011);
    assert_near(&[places[1] - places[0]], &[places[5] - places[4]], 0.03);
    assert!(picture.says("Values that an axis cannot show are left out."));
}

#[test]
fn no_numbers_and_no_size_break_a_plot() {
    let odd = [0.0, -1.0, 5e-324, 1e-310, 1e300, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN];
    for (x, y) in odd.into_iter().flat_map(|x| odd.map(|y| (x, y))) {
        let plot = line(&[(x, y), (y, x), (x, x)]);
        for plot in [plot.log_x().log_y(), plot.width(x).height(y), plot] {
            assert!(Picture::new(&plot).says("x"));
        }
        let density = Draws::from_chains(&[[x, y, y]]).unwrap().plot_density("x");
        assert_eq!(density.map(|plot| Picture::new(&plot)).is_ok(), x.is_finite() || y.is_finite());
    }
    assert!(Picture::new(&line(&[])).says("x"));
}

#[test]
fn a_plot_has_the_size_asked_for() {
    let plot = line(&[(0.0, 0.0), (1.0, 1.0)]).title("A title");
    assert!(plot.to_svg().contains(r#"width="85mm""#));
    let svg = plot.width(120.0).height(50.0).to_svg();
    assert!(svg.contains(r#"width="120mm""#) && svg.contains(r#"height="50mm""#), "{svg}");
}
