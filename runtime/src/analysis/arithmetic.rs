//! New quantities from old ones, draw by draw.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::{Draws, Error, Result};

impl Draws {
    /// A function of this number, draw by draw.
    ///
    /// ```
    /// let log_odds = lacuna::Draws::from_chains(&[[0.0, 1.0]]).unwrap();
    /// assert_eq!(log_odds.map(f64::exp).values(), [1.0, 1f64.exp()]);
    /// ```
    pub fn map(&self, function: impl FnMut(f64) -> f64) -> Self {
        Self::new(self.values().iter().copied().map(function).collect(), self.chains().len(), None)
    }

    /// A function of two numbers from one fit, draw by draw, which keeps their correlation.
    ///
    /// `+`, `-`, `*` and `/` do the same, on draws, references to draws and numbers. They panic
    /// where this gives an error, as indexing does.
    ///
    /// # Errors
    ///
    /// If the two differ in their number of chains or of draws.
    ///
    /// ```
    /// let treated = lacuna::Draws::from_chains(&[[3.0, 5.0]]).unwrap();
    /// let control = lacuna::Draws::from_chains(&[[4.0, 4.0]]).unwrap();
    /// assert_eq!(treated.combine(&control, f64::max)?.values(), [4.0, 5.0]);
    /// assert_eq!((100.0 * (&treated - &control) / &control).values(), [-25.0, 25.0]);
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn combine(&self, other: &Self, mut function: impl FnMut(f64, f64) -> f64) -> Result<Self> {
        let [own, its] = [self, other].map(|draws| (draws.values().len(), draws.chains().len()));
        if own != its {
            return Err(Error::Inapplicable(format!(
                "{} draws in {} chain(s) cannot be paired with {} in {}; take both from one fit",
                own.0, own.1, its.0, its.1
            )));
        }
        let pairs = self.values().iter().zip(other.values());
        Ok(Self::new(pairs.map(|(&x, &y)| function(x, y)).collect(), own.1, None))
    }

    /// The share of the draws that meet a condition. NaN if any draw is.
    ///
    /// ```
    /// let effect = lacuna::Draws::from_chains(&[[-1.0, 0.5, 2.0, 3.0]]).unwrap();
    /// assert_eq!(effect.probability_that(|effect| effect > 0.0), 0.75);
    /// ```
    pub fn probability_that(&self, mut condition: impl FnMut(f64) -> bool) -> f64 {
        let met = |&value: &f64| if value.is_nan() { value } else { condition(value).into() };
        self.values().iter().map(met).sum::<f64>() / self.values().len() as f64
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        operator!($name, $method, Draws);
        operator!($name, $method, &Draws);
    };
    ($name:ident, $method:ident, $draws:ty) => {
        impl $name<&Draws> for $draws {
            type Output = Draws;

            #[track_caller]
            fn $method(self, other: &Draws) -> Draws {
                self.combine(other, f64::$method).expect("draws are combined in pairs")
            }
        }

        impl $name<Draws> for $draws {
            type Output = Draws;

            #[track_caller]
            fn $method(self, other: Draws) -> Draws {
                self.$method(&other)
            }
        }

        impl $name<f64> for $draws {
            type Output = Draws;

            fn $method(self, number: f64) -> Draws {
                self.map(|value| value.$method(number))
            }
        }

        impl $name<$draws> for f64 {
            type Output = Draws;

            fn $method(self, draws: $draws) -> Draws {
                draws.map(|value| self.$method(value))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

impl Neg for &Draws {
    type Output = Draws;

    fn neg(self) -> Draws {
        self.map(f64::neg)
    }
}

impl Neg for Draws {
    type Output = Draws;

    fn neg(self) -> Draws {
        -&self
    }
}
