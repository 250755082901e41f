//! Moving values between sets of axes: indexing, broadcasting and summing.

use super::{Axes, Axis, AxisId, Binary, Graph, Op, Reduction, Routine, Term};

impl Graph {
    /// Whether it grows with the data.
    pub fn is_rows(&self, axis: AxisId) -> bool {
        matches!(
            self.axis(axis),
            Axis::Rows(_) | Axis::Again(..) | Axis::Bundled(_) | Axis::Contexts(_) | Axis::Cases(_)
        )
    }

    /// Each element's index along one of the axes. On a range that starts at 1, so does this.
    pub fn position(&self, axes: Axes, axis: AxisId) -> Term<'_> {
        self.operation(Op::Position(axes, axis))
    }

    pub fn along(&self, axis: AxisId) -> Term<'_> {
        self.position(Axes::one(axis), axis)
    }

    pub fn length(&self, axis: AxisId) -> Term<'_> {
        self.axis(axis)
            .fixed_len()
            .map_or_else(|| self.operation(Op::Length(axis)), |len| self.number(len as f64))
    }

    /// Where each element of these axes is stored.
    pub fn offsets(&self, axes: Axes) -> Term<'_> {
        self.offset(axes, |axis| self.position(axes, axis))
    }

    /// Where the element with these indices is stored among those of `axes`.
    fn offset<'g>(&'g self, axes: Axes, index: impl Fn(AxisId) -> Term<'g>) -> Term<'g> {
        let from_zero = |axis| match self.axis(axis).start() {
            0 => index(axis),
            start => index(axis) - start as f64,
        };
        let mut each = axes.iter();
        let first = each.next().map_or(self.number(0.0), from_zero);
        let offset = each.fold(first, |offset, axis| offset * self.length(axis) + from_zero(axis));
        let indices = axes.iter().map(|axis| index(axis).id).collect();
        self.indices.borrow_mut().insert((offset.id, axes), indices);
        offset
    }
}

impl<'g> Term<'g> {
    /// Repeats this along those of `axes` that it lacks.
    pub fn spread(self, axes: Axes) -> Self {
        let (graph, axes) = (self.graph, axes.union(self.axes()));
        match (self.op(), axes.iter().next()) {
            _ if axes == self.axes() => self,
            (Op::Position(_, axis), _) => graph.position(axes, axis),
            (_, Some(any)) if self.is_scalar() => {
                self.with(Op::Binary(Binary::Spread, self, graph.position(axes, any)))
            }
            _ => self.gather(graph.offset(self.axes(), |axis| graph.position(axes, axis))),
        }
    }

    /// Replaces some of the axes by indices into them.
    pub fn at(self, indices: &[(AxisId, Self)]) -> Self {
        let changes = |&&(axis, index): &&(AxisId, Self)| {
            self.axes().contains(axis) && index != self.graph.along(axis)
        };
        let indices: Vec<_> = indices.iter().filter(changes).collect();
        if indices.is_empty() {
            return self;
        }
        let index = |axis| {
            indices
                .iter()
                .find(|index| index.0 == axis)
                .map_or_else(|| self.graph.along(axis), |index| index.1)
        };
        self.gather(self.graph.offset(self.axes(), index))
    }

    /// The index along each of the axes that these offsets point into: the reverse of [`Self::at`].
    pub fn as_indices(self, axes: Axes) -> Vec<(AxisId, Self)> {
        let graph = self.graph;
        if let Op::Gather(first, offsets) = self.op()
            && (axes.iter().count() == 1 || !graph.indices.borrow().contains_key(&(self.id, axes)))
        {
            let outer = offsets.as_indices(first.axes());
            let through = |index: Self| {
                let same = outer.iter().find(|outer| index == graph.along(outer.0));
                same.map_or_else(|| index.at(&outer), |outer| outer.1)
            };
            let inner = first.as_indices(axes);
            return inner.into_iter().map(|(axis, index)| (axis, through(index))).collect();
        }
        let known = graph.indices.borrow().get(&(self.id, axes)).cloned();
        let index = |(at, axis)| {
            let index = known.as_ref().map_or_else(
                || graph.position(axes, axis).gather(self),
                |ids| Self { id: ids[at], ..self },
            );
            (axis, if let Op::Position(_, own) = index.op() { graph.along(own) } else { index })
        };
        axes.iter().enumerate().map(index).collect()
    }

    /// The elements at these offsets.
    pub fn gather(self, offsets: Self) -> Self {
        match self.op() {
            _ if self.is_scalar() => self,
            Op::Binary(Binary::Spread, scalar, _) => scalar,
            Op::Gather(source, first) => source.gather(first.gather(offsets)),
            _ => self.with(Op::Gather(self, offsets)),
        }
    }

    /// Adds each element to the one of `onto` at its offset.
    pub fn scatter(self, offsets: Self, onto: Axes) -> Self {
        self.with(Op::Scatter(onto, vec![self.spread_unless_scalar(offsets.axes()), offsets]))
    }

    fn spread_unless_scalar(self, axes: Axes) -> Self {
        if self.is_scalar() { self } else { self.spread(axes) }
    }

    pub fn reduce(self, reduction: Reduction, axes: Axes) -> Self {
        self.with(Op::Reduce(reduction, axes, self.spread_unless_scalar(axes)))
    }

    /// A term that lacks one of the axes counts once for each of its elements.
    pub fn sum_over(self, axes: Axes) -> Self {
        let (graph, all, kept) = (self.graph, axes.union(self.axes()), self.axes().without(axes));
        match () {
            () if axes.is_empty() => self,
            () if kept.is_empty() => self.reduce(Reduction::Sum, axes),
            () => self.scatter(graph.offset(kept, |axis| graph.position(all, axis)), kept),
        }
    }

    /// Whether this condition holds anywhere along the axes.
    pub fn anywhere(self, axes: Axes) -> Self {
        self.number(0.0).less(self.sum_over(axes))
    }

    /// For each element of `onto`, whether this condition holds anywhere that reads it.
    pub fn at_any_reader(self, offsets: Self, onto: Axes) -> Self {
        self.number(0.0).less(self.scatter(offsets, onto))
    }

    /// A routine on whole vectors along `axis`, whose result has the axes of its last operand.
    pub fn routine(routine: Routine, axis: AxisId, operands: &[Self]) -> Self {
        let last = operands[operands.len() - 1];
        last.with(Op::Routine(routine, axis, last.axes(), operands.to_vec()))
    }
}
