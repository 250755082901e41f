//! An axis's range, and its ticks.

use super::lettering::{LEADING, SMALL, exactly, grouped, power_of_ten, width};
use super::{Axis, Panel, Ticks};

/// Differences of larger numbers would overflow.
const LARGEST: f64 = 1e300;
/// The share of the range that is left clear at each end.
const MARGIN: f64 = 0.04;
/// The least distance between ticks along the bottom and up the side, where there is room for it.
const SPACING: [f64; 2] = [26.0, 17.0];
const LABEL_GAP: f64 = 6.0;

/// Takes values to shares of a panel's width or height.
pub struct Scale<'a> {
    pub axis: &'a Axis,
    is_vertical: bool,
    is_logarithmic: bool,
    /// Logarithms, if it is logarithmic.
    ends: [f64; 2],
}

#[derive(Default)]
pub struct Ticked {
    pub ticks: Vec<(f64, String)>,
    /// The axis's own, with any offset and factor that were taken out of the labels.
    pub title: String,
    /// Whether labels along the bottom have to read upwards.
    pub are_turned: bool,
}

impl<'a> Scale<'a> {
    pub fn new(panel: &'a Panel, side: usize) -> Self {
        let axis = &panel.axes[side];
        let is_logarithmic = axis.is_logarithmic && axis.labels().is_none();
        let mut scale = Self { axis, is_vertical: side == 1, is_logarithmic, ends: [0.0, 1.0] };
        if let Some(labels) = axis.labels() {
            scale.ends = [-0.6, labels.len() as f64 - 0.4];
            if panel.is_list && scale.is_vertical {
                scale.ends.reverse();
            }
            return scale;
        }
        let shown = panel.values(side).filter(|&value| scale.can_show(value));
        let [low, high] = shown
            .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)])
            .map(|end| scale.transformed(end));
        let size = low.abs().max(high.abs());
        if high - low > (1e-14 * size).max(LARGEST.recip()) {
            let margin = MARGIN * (high - low);
            // Bars and densities stand on the axis.
            let stands = low == 0.0 && axis.reaches == [0.0] && !is_logarithmic;
            scale.ends = [if stands { low } else { low - margin }, high + margin];
        } else if size.is_finite() {
            let is_unit = size < LARGEST.recip() || axis.ticks == Ticks::Whole || is_logarithmic;
            let margin = if is_unit { 1f64.max(1e-6 * size) } else { size / 10.0 };
            scale.ends = [low - margin, high + margin];
        }
        scale
    }

    pub fn can_show(&self, value: f64) -> bool {
        value.abs() <= LARGEST && (value > 0.0 || !self.is_logarithmic)
    }

    fn transformed(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.log10() } else { value }
    }

    /// From 0 at the left or the bottom to 1 at the other end.
    pub fn share(&self, value: f64) -> f64 {
        (self.transformed(value) - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    /// For an axis of this length.
    pub fn ticked(&self, length: f64) -> Ticked {
        let untouched = Ticked { title: self.axis.title.clone(), ..Ticked::default() };
        let mut ticked = match &self.axis.ticks {
            Ticks::None => untouched,
            Ticks::Labels(labels) => {
                let slot = length / (labels.len() as f64 + 0.2);
                let is_wide = |label: &String| width(label, SMALL) + LABEL_GAP / 2.0 > slot;
                let each = labels.iter().enumerate().map(|(at, label)| (at as f64, label.clone()));
                let ticks = each.step_by((SMALL / slot).ceil().max(1.0) as usize).collect();
                let are_turned = !self.is_vertical && labels.iter().any(is_wide);
                Ticked { ticks, are_turned, ..untouched }
            }
            Ticks::Numbers | Ticks::Whole => self.densest(length).unwrap_or(untouched),
        };
        if self.axis.is_bare {
            ticked.ticks.iter_mut().for_each(|(_, label)| label.clear());
            ticked.title.clear();
        }
        ticked
    }

    /// The most ticks that are well spaced, or else the fewest that show the scale without
    /// colliding, or else one.
    fn densest(&self, length: f64) -> Option<Ticked> {
        let are_apart = |ticked: &Ticked, least: f64| {
            ticked.ticks.array_windows().all(|[(x, first), (y, second)]| {
                let labels = if self.is_vertical {
                    SMALL * LEADING
                } else {
                    (width(first, SMALL) + width(second, SMALL)) / 2.0 + LABEL_GAP
                };
                length * (self.share(*y) - self.share(*x)) >= labels.max(least)
            })
        };
        let mut choices = self.choices();
        choices.retain(|own| !own.ticks.is_empty() && are_apart(own, 0.0));
        let spacing = SPACING[usize::from(self.is_vertical)];
        let spaced = choices.iter().position(|own| own.ticks.len() > 2 && are_apart(own, spacing));
        let fewest = |least| choices.iter().rposition(|own| own.ticks.len() >= least);
        let best = spaced.or(fewest(3)).or(fewest(2)).or(fewest(1))?;
        Some(choices.swap_remove(best))
    }

    /// From the most ticks to the fewest.
    fn choices(&self) -> Vec<Ticked> {
        let [low, high] = self.ends;
        if self.is_logarithmic && high - low > 1.0 {
            let fine = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]].map(|digits| (digits, 1));
            let coarse = [1, 2, 3, 5, 10, 20, 50, 100, 200].map(|stride| (&[1.0][..], stride));
            let all = fine.into_iter().filter(|_| high - low < 5.0).chain(coarse);
            return all.map(|(digits, stride)| self.decades(digits, stride)).collect();
        }
        let ends =
            if self.is_logarithmic { self.ends.map(|end| 10f64.powf(end)) } else { self.ends };
        let finest = (ends[1] - ends[0]).log10().floor() as i32 - 1;
        let steps = (finest..finest + 3).flat_map(|power| [1, 2, 5].map(|digit| (digit, power)));
        let is_allowed = |&(_, power): &(i64, i32)| power >= 0 || self.axis.ticks != Ticks::Whole;
        let all = steps.filter(is_allowed).map(|(digit, power)| self.steps(ends, digit, power));
        all.filter(|own| own.ticks.len() <= 11).collect()
    }

    /// At the multiples of a digit times a power of ten.
    fn steps(&self, [low, high]: [f64; 2], digit: i64, power: i32) -> Ticked {
        let (step, size) = (digit as f64 * 10f64.powi(power), low.abs().max(high.abs()));
        let (first, last) = ((low / step).ceil() as i64, (high / step).floor() as i64);
        let mut title = self.axis.title.clone();
        // Labels that would differ only after many digits count from a round number near them.
        let origin = if size > 1e6 * step { (first * digit + 50).div_euclid(100) * 100 } else { 0 };
        if origin != 0 {
            let offset = format!("{}e{power}", origin.abs()).parse().unwrap_or(f64::NAN);
            title = format!("{title} {} {}", if origin < 0 { '+' } else { '−' }, exactly(offset));
        }
        let size = if origin == 0 { size } else { high - low };
        let factor = if (1e-3..2e6).contains(&size) { 0 } else { size.log10().floor() as i32 };
        if factor != 0 {
            title = format!("{title} (× {})", power_of_ten(factor));
        }
        let tick = |multiple: i64| {
            let shown = (multiple * digit - origin) as f64 * 10f64.powi(power - factor);
            (multiple as f64 * step, grouped(shown, (factor - power).max(0) as usize))
        };
        let title = title.trim_start().into();
        Ticked { ticks: (first..=last).map(tick).collect(), title, are_turned: false }
    }

    /// At these digits times every so many powers of ten.
    fn decades(&self, digits: &[f64], stride: i32) -> Ticked {
        let [low, high] = self.ends;
        let label = |digit: f64, power: i32| match () {
            () if -5.0 < low && high < 7.0 => {
                grouped(digit * 10f64.powi(power), (-power).max(0) as usize)
            }
            () if digit == 1.0 => power_of_ten(power),
            () => format!("{digit}×{}", power_of_ten(power)),
        };
        let powers = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride == 0);
        let all = powers.flat_map(|power| {
            digits.iter().map(move |&digit| (digit * 10f64.powi(power), label(digit, power)))
        });
        let ticks = all.filter(|(value, _)| (0.0..=1.0).contains(&self.share(*value))).collect();
        Ticked { ticks, title: self.axis.title.clone(), are_turned: false }
    }
}
