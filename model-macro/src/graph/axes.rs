//! What a value varies over.

use super::VariableId;

/// A position in the graph's list of axes.
pub type AxisId = usize;

pub const MAX_AXES: usize = u128::BITS as usize;

/// Something to run over. A column stands for all those that share its rows, or its labels.
#[derive(Clone, PartialEq, Debug)]
pub enum Axis {
    Rows(VariableId),
    /// Those rows again, for work that reads only the second column.
    Again(VariableId, VariableId),
    Labels(VariableId),
    /// Each of those labels but the first: the steps of a monotonic effect.
    Steps(VariableId),
    /// Of a matrix whose width is known only at binding.
    Columns(VariableId),
    Range(i64, i64),
    /// The terms of a list, by their text.
    Terms(Vec<String>),
    /// A second copy of an axis, for the columns of a square matrix over it.
    Twin(Box<Axis>),
    /// A copy for the statement with this number. It is made after the model's own axes, and so
    /// changes faster than they do.
    Inner(usize, Box<Axis>),
    /// The vectors that binding puts in place of those of the MvNormal with this number.
    Bundled(usize),
    /// The variables of the recursion with this number.
    States(usize, usize),
    /// The rows or groups of the level with this number, each once for every case of the level
    /// around it. `lower::nesting` says what levels are.
    Contexts(usize),
    /// Each of those, once for every combination of its own discrete unknowns.
    Cases(usize),
}

impl Axis {
    pub fn fixed_len(&self) -> Option<usize> {
        match self {
            Self::Range(start, end) => Some((end - start) as usize),
            Self::Terms(terms) => Some(terms.len()),
            Self::States(_, count) => Some(*count),
            Self::Twin(axis) | Self::Inner(_, axis) => axis.fixed_len(),
            _ => None,
        }
    }

    /// The index of the first element.
    pub fn start(&self) -> i64 {
        match self.original() {
            Self::Range(start, _) => *start,
            _ => 0,
        }
    }

    pub fn original(&self) -> &Self {
        if let Self::Twin(axis) | Self::Inner(_, axis) = self { axis.original() } else { self }
    }

    pub fn twin(&self) -> Self {
        Self::Twin(Box::new(self.clone()))
    }
}

/// A set of axes; a scalar has none. Elements are stored with the highest axis changing fastest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Axes(u128);

impl Axes {
    pub fn one(axis: AxisId) -> Self {
        Self(1 << axis)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, axis: AxisId) -> bool {
        self.0 >> axis & 1 == 1
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = AxisId> {
        (0..MAX_AXES - self.0.leading_zeros() as usize).filter(move |&axis| self.contains(axis))
    }

    pub fn is_within(self, other: Self) -> bool {
        self.without(other).is_empty()
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<AxisId> for Axes {
    fn from_iter<I: IntoIterator<Item = AxisId>>(axes: I) -> Self {
        axes.into_iter().map(Self::one).fold(Self::default(), Self::union)
    }
}
