//! What a value varies over.

/// An axis's extent is known only at binding.
pub type AxisId = usize;

/// A set of axes; a scalar has none. An operation varies over all the axes of its operands, and
/// the derivative with respect to an operand is summed over the axes that the operand lacks.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Axes(Vec<AxisId>);

impl Axes {
    pub fn one(axis: AxisId) -> Self {
        Self(vec![axis])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = AxisId> {
        self.0.iter().copied()
    }

    pub fn union(mut self, other: &Self) -> Self {
        self.0.extend(&other.0);
        self.0.sort_unstable();
        self.0.dedup();
        self
    }

    pub fn without(mut self, other: &Self) -> Self {
        self.0.retain(|axis| !other.0.contains(axis));
        self
    }
}
