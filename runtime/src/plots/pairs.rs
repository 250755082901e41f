//! The joint posterior of each pair of some numbers.

use super::Plot;
use super::choice::{Choice, Variables};
use super::density::marginal;
use super::drawing::*;
use crate::{Error, Fit, Result};

const MAX_NUMBERS: usize = 6;
const MAX_IN_A_COLUMN: usize = 3;

impl<M> Fit<M> {
    /// The draws of each pair of up to 6 numbers, with divergences marked, and each number's
    /// density on the diagonal.
    ///
    /// # Errors
    ///
    /// If a variable has no finite draws, or if there is only one number.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// let fit = heights.sample(&Nuts::default().seed(1))?;
    /// assert!(fit.plot_pairs((Heights::mu, Heights::sigma))?.to_svg().contains("sigma"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot_pairs(&self, variables: impl Variables<M>) -> Result<Plot> {
        Choice::new(&self.fitted, &variables.wanted())?.pairs()
    }
}

impl Choice<'_> {
    pub fn pairs(self) -> Result<Plot> {
        let chosen = self.first(MAX_NUMBERS);
        let (quantities, count) = (chosen.quantities()?, chosen.len());
        if let [only] = &quantities[..] {
            let problem = format!("a pairs plot needs two numbers, and `{}` is one", only.name);
            return Err(Error::Inapplicable(problem));
        }
        let mut diagonal = Vec::new();
        for quantity in &quantities {
            let sample = quantity.sample()?;
            let mut panel = marginal(quantity, &sample);
            panel.axes[0].reaches.extend(sample.range());
            panel.axes[1] = Axis::new("", Ticks::None).reaching(&[0.0]);
            panel.marks.iter_mut().for_each(|mark| mark.key.clear());
            diagonal.push(panel);
        }
        let (marked, unmarked) = chosen.divergences();
        let panel = |(row, column): (usize, usize)| {
            let [x, y] = [column, row].map(|at| quantities[at].draws.values());
            let axis = |at: usize, is_bare| Axis { is_bare, ..diagonal[at].axes[0].clone() };
            let bottom = axis(column, row + 1 < count);
            if column == row {
                let Panel { axes: [_, side], marks, .. } = diagonal[row].clone();
                return Panel::new(bottom, side, marks);
            }
            let all = x.iter().zip(y).map(|(&x, &y)| [x, y]);
            let divergent = marked.iter().map(|&draw| [x[draw], y[draw]]);
            let marks = [
                Mark::symbols(Symbol::Filled, all, BLUE, 0.9).faded(0.4),
                Mark::symbols(Symbol::Triangle, divergent, VERMILION, 1.6).keyed("divergent"),
            ];
            Panel::new(bottom, axis(row, column > 0), marks)
        };
        let places = (0..count * count).map(|at| (at / count, at % count));
        let scene = Scene {
            panels: places.map(|place| (place.1 <= place.0).then(|| panel(place))).collect(),
            columns: count,
            width: if count > MAX_IN_A_COLUMN { PAGE } else { COLUMN },
            aspect: 1.0,
            ..Scene::new(format!("Pairs of {}", chosen.names()), Vec::new(), 1)
        };
        Ok(Plot(scene.noting(chosen.note).noting(unmarked)))
    }
}
