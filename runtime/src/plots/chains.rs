//! Whether the chains agree: their traces, and their ranks.

use super::Plot;
use super::choice::{Choice, Quantity, Variables};
use super::drawing::*;
use crate::{Draws, Error, Fit, Result};

const MAX_PANELS: usize = 12;
/// A trace is cut into this many stretches, and keeps the least and the greatest draw of each.
const STRETCHES: usize = 200;
const BINS: usize = 20;
const DRAWS_PER_BIN: usize = 10;

impl<M> Fit<M> {
    /// Each chain's draws in order, with divergences marked, for up to 12 numbers.
    ///
    /// # Errors
    ///
    /// If a variable has no draws.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.plot_trace(..)?.to_svg().contains("chain 4"));
    /// assert!(fit.plot_rank(Heights::mu)?.to_svg().contains("Rank"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot_trace(&self, variables: impl Variables<M>) -> Result<Plot> {
        Choice::new(&self.fitted, &variables.wanted())?.trace()
    }

    /// For each chain, a histogram of its draws' ranks among those of all the chains, for up to 12
    /// numbers. Chains that agree are flat (Vehtari et al. 2021).
    ///
    /// # Errors
    ///
    /// As [`Self::plot_trace`], which has an example, and if there is only one chain.
    pub fn plot_rank(&self, variables: impl Variables<M>) -> Result<Plot> {
        Choice::new(&self.fitted, &variables.wanted())?.rank()
    }
}

impl Choice<'_> {
    pub fn trace(self) -> Result<Plot> {
        let (marked, unmarked) = self.divergences();
        let scene = self.by_chain("Traces", 1, |own, numbers| trace(own, numbers, &marked))?;
        Ok(Plot(scene.noting(unmarked)))
    }

    pub fn rank(self) -> Result<Plot> {
        if self.fitted.posterior.run().chains.len() == 1 {
            let problem = "a rank plot compares chains, and this fit has only one";
            return Err(Error::Inapplicable(problem.into()));
        }
        Ok(Plot(self.by_chain("Ranks", 2, ranks)?))
    }

    fn by_chain(
        self,
        what: &str,
        columns: usize,
        panel: impl Fn(&Quantity, &[usize]) -> Panel,
    ) -> Result<Scene> {
        let chosen = self.first(MAX_PANELS);
        let chains = &chosen.fitted.posterior.run().chains;
        let numbers = Vec::from_iter(chains.iter().map(|chain| chain.index + 1));
        let panels = chosen.quantities()?.iter().map(|own| panel(own, &numbers)).collect();
        let mut scene = Scene::new(format!("{what} of {}", chosen.names()), panels, columns);
        if columns == 1 && chosen.len() > 4 {
            (scene.columns, scene.width) = (2, PAGE);
        }
        Ok(scene.sharing_axis(0).sharing_axis(1).noting(chosen.note))
    }
}

fn trace(quantity: &Quantity, numbers: &[usize], divergent: &[usize]) -> Panel {
    let (chains, values) = (quantity.draws.chains(), quantity.draws.values());
    let (count, length) = (chains.len(), values.len() / chains.len());
    let line = |(at, chain): (usize, &[f64])| {
        let (points, colour) = (extremes(chain), SERIES[at % SERIES.len()]);
        let mark = match length {
            1 => Mark::symbols(Symbol::Filled, points, colour, 1.5),
            _ => Mark::line(points, colour, 0.4).faded(0.75),
        };
        if (2..=SERIES.len()).contains(&count) {
            mark.keyed(format!("chain {}", numbers[at]))
        } else {
            mark
        }
    };
    let divergent = divergent.iter().map(|&draw| [(draw % length + 1) as f64, values[draw]]);
    let divergent = Mark::symbols(Symbol::Triangle, divergent, INK, 1.6).keyed("divergent");
    let y = Axis { title: String::new(), ..quantity.axis() };
    Panel::new(Axis::new("Draw", Ticks::Whole), y, chains.enumerate().map(line).chain([divergent]))
        .headed(&quantity.name)
}

fn extremes(chain: &[f64]) -> Vec<Point> {
    let stretch = chain.len().div_ceil(STRETCHES);
    let ends = |(own, first): (&[f64], usize)| {
        let order = |&a: &usize, &b: &usize| own[a].total_cmp(&own[b]);
        let mut ends = [(0..own.len()).min_by(order), (0..own.len()).max_by(order)];
        ends.sort();
        ends.into_iter().flatten().map(move |at| first + at)
    };
    let kept = chain.chunks(stretch).zip((0..).step_by(stretch)).flat_map(ends);
    kept.map(|at| [(at + 1) as f64, chain[at]]).collect()
}

fn ranks(quantity: &Quantity, numbers: &[usize]) -> Panel {
    let (all, chains) = (quantity.draws.values().len(), quantity.draws.chains().len());
    let bins = (all / chains / DRAWS_PER_BIN).clamp(2, BINS);
    let counts = rank_counts(&quantity.draws, bins);
    let even = (all / chains) as f64 / bins as f64;
    let full = counts.iter().flatten().fold(1.6 * even, |most, &count| most.max(count));
    let level = |chain: usize, count: f64| chain as f64 + 0.45 - 0.9 * count / full;
    let edge = |bin: f64| bin * all as f64 / bins as f64;
    let bars = counts.iter().enumerate().flat_map(|(chain, own)| {
        own.iter().zip(0..).map(move |(&count, bin)| {
            let [left, right] = [0.06, 0.94].map(|inset| edge(f64::from(bin) + inset));
            [[left, level(chain, 0.0)], [right, level(chain, count)]]
        })
    });
    let expected = (0..chains).map(|chain| [0.0, all as f64].map(|x| [x, level(chain, even)]));
    let expected = Mark { dashes: "3 2", ..Mark::segments(expected, INK, 0.6) };
    let names = numbers.iter().map(usize::to_string).collect();
    let marks = [Mark::boxes(bars, SKY), expected.keyed("expected if the chains agree")];
    let mut panel = Panel::list(Axis::new("Rank", Ticks::Whole), names, marks);
    panel.axes[1].title = "Chain".into();
    panel.headed(&quantity.name)
}

/// For each chain and bin. Equal draws are spread evenly over the ranks that they share.
fn rank_counts(draws: &Draws, bins: usize) -> Vec<Vec<f64>> {
    let sorted = crate::fit::sorted(draws.values());
    let place = |rank: usize| (rank * bins) as f64 / sorted.len() as f64;
    let counts = |chain: &[f64]| {
        let mut counts = vec![0.0; bins];
        for value in chain {
            let low = place(sorted.partition_point(|other| other.total_cmp(value).is_lt()));
            let high = place(sorted.partition_point(|other| other.total_cmp(value).is_le()));
            for (bin, count) in
                counts.iter_mut().enumerate().take(high.ceil() as usize).skip(low as usize)
            {
                *count += (high.min((bin + 1) as f64) - low.max(bin as f64)) / (high - low);
            }
        }
        counts
    };
    draws.chains().map(counts).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thinned_trace_keeps_a_single_wild_draw() {
        let mut chain = vec![0.0; 100_000];
        (chain[777], chain[778]) = (9.0, -9.0);
        let kept = extremes(&chain);
        assert!(kept.len() <= 2 * STRETCHES && kept.is_sorted_by_key(|point| point[0]));
        assert!(kept.contains(&[778.0, 9.0]) && kept.contains(&[779.0, -9.0]));
    }

    #[test]
    fn ranks_are_flat_for_equal_chains_with_ties_and_apart_for_chains_that_differ() {
        let counts = |chains: &[[f64; 4]]| rank_counts(&Draws::from_chains(chains).unwrap(), 4);
        assert_eq!(counts(&[[0.0, 0.0, 0.0, 1.0]; 2]), [[1.0; 4]; 2]);
        let apart = counts(&[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]);
        assert_eq!(apart, [[2.0, 2.0, 0.0, 0.0], [0.0, 0.0, 2.0, 2.0]]);
    }
}
