//! Functions of a whole column: standardising, spline bases and covariance kernels.

use super::totals::Extent;
use super::vectors::{element, offset_along, total};
use super::{Lowering, Requirement, Value};
use crate::graph::{Axes, AxisId, Domain, Leaf, Op, Reduction, Stage, Term, reachable};
use crate::mistake::Mistake;
use crate::syntax::{Call, Expr};

const MAX_BASIS: i64 = 200;
const MAX_DEGREE: i64 = 5;

impl<'g> Lowering<'g, '_> {
    /// A column, and a way to reduce its observed cells, in which a `#[per]` group counts once.
    fn observed_column(
        &mut self,
        function: &'static str,
        written: &Expr,
    ) -> Option<(Term<'g>, impl Fn(Reduction) -> Term<'g> + use<'g>)> {
        let column = self.expression(written)?;
        let Extent { bindings, grid, .. } = self.extent(&[written]);
        let outer = std::mem::replace(&mut self.frame.bindings, bindings);
        let cells =
            if outer == self.frame.bindings { Some(column) } else { self.expression(written) };
        let cells = cells.map(|cells| cells.spread(grid));
        self.frame.bindings = outer;
        let Some(cells) =
            cells.filter(|cells| !cells.is_scalar() && cells.stage() < Stage::Parameters)
        else {
            return self.report(Mistake::NeedsData { function }, written);
        };
        let observed = self.gaps(cells).select(cells.number(f64::NAN), cells);
        Some((column, move |reduction| observed.reduce(reduction, cells.axes())))
    }

    pub(super) fn standardize(&mut self, call: &Call, written: &Expr) -> Option<Term<'g>> {
        let (column, observed) = self.observed_column("standardize", written)?;
        let sd = observed(Reduction::ObservedSd);
        let result = (column - observed(Reduction::ObservedMean)) / sd;
        self.require(
            sd,
            written,
            Domain::Positive,
            "the sd of the observed cells".into(),
            Some((result, call.to_string())),
        )?;
        Some(result)
    }

    /// B-splines by the recursion of Cox and de Boor, on knots at evenly spaced quantiles. Past the
    /// observed range, each keeps its value at the edge.
    pub(super) fn spline(&mut self, call: &Call, written: &[&Expr]) -> Option<Vec<Term<'g>>> {
        let degree = written
            .get(2)
            .map_or(Some(3), |degree| degree.as_integer())
            .filter(|degree| (0..=MAX_DEGREE).contains(degree));
        let count = written[1].as_integer().filter(|&count| count <= MAX_BASIS);
        let Some((count, degree)) = count.zip(degree).filter(|(count, degree)| count > degree)
        else {
            let what =
                "a number of basis functions, at most 200 and above the degree, which is at most 5";
            return self.report(Mistake::Expected { what, example: "bspline(x, 12)" }, written[1]);
        };
        let (column, observed) = self.observed_column("bspline", written[0])?;
        let (pieces, degree) = ((count - degree) as usize, degree as usize);
        let knot = |at: usize| {
            observed(Reduction::ObservedQuantile(at.saturating_sub(degree).min(pieces), pieces))
        };
        let knots: Vec<Term> = (0..=pieces + 2 * degree).map(knot).collect();
        let (low, high, zero) = (knots[0], knots[knots.len() - 1], column.number(0.0));
        let x = column.max(low).min(high);

        let piece = |ends: &[Term<'g>]| {
            let is_last = high.less_equal(x).and(ends[0].less(high)).and(high.less_equal(ends[1]));
            if ends[0] == ends[1] {
                zero
            } else {
                ends[0].less_equal(x).and(x.less(ends[1])).or(is_last)
            }
        };
        let mut basis: Vec<Term> = knots.windows(2).map(piece).collect();
        for order in 1..=degree {
            let ramp = |from: Term<'g>, to: Term<'g>, lower: Term<'g>| {
                if lower.is(0.0) {
                    zero
                } else {
                    from.equal(to).select(zero, (x - from) / (to - from)) * lower
                }
            };
            let blend = |(at, pair): (usize, &[Term<'g>])| {
                ramp(knots[at], knots[at + order], pair[0])
                    + ramp(knots[at + order + 1], knots[at + 1], pair[1])
            };
            basis = basis.windows(2).enumerate().map(blend).collect();
        }
        let role = "the range of the observed cells".into();
        self.require(high - low, written[0], Domain::Positive, role, Some((x, call.to_string())))?;
        Some(basis)
    }

    /// A covariance matrix from positions, from a list of coordinates, or from a matrix of distances.
    pub(super) fn kernel(
        &mut self,
        call: &Call,
        written: &[&Expr],
        shape: fn(Term<'g>, Term<'g>) -> Term<'g>,
    ) -> Option<Term<'g>> {
        let (places, given) =
            (self.value(written[0]), self.expressions(written[1..].iter().copied()));
        let ([amplitude, length, diagonal], places) = (given?.try_into().ok()?, places?);
        let coordinates = match places {
            Value::List(items) => items,
            Value::Term(term) => vec![term],
        };
        // Each vector of an MvNormal may have positions of its own.
        let batch = self.frame.correlated.map(|axis| self.frame.axes.without(Axes::one(axis)));
        let all = total(coordinates.iter().copied()).axes().without(batch.unwrap_or_default());
        let Some(axis) = all.iter().find(|&axis| self.graph.is_rows(axis)).or(all.iter().next())
        else {
            return self.report(
                Mistake::Expected {
                    what: "a column of positions or a `Matrix` of distances",
                    example: "exp_quad(x, amplitude, length, 1e-10)",
                },
                written[0],
            );
        };
        let twin = self.graph.axis_id(&self.graph.axis(axis).twin());
        let apart = |x: Term<'g>| x - x.at(&[(axis, self.graph.along(twin))]);
        let (square, distance) = match coordinates[..] {
            [matrix] if all.iter().count() > 1 => self
                .square_matrix(matrix, axis, batch.unwrap_or_default(), written[0])
                .map(|d| (d.square(), d))?,
            [position] => (apart(position).square(), apart(position).abs()),
            _ => {
                let square = total(coordinates.iter().map(|&x| apart(x).square()));
                (square, square.sqrt())
            }
        };
        self.distances.extend(Some(square).filter(|square| !square.moves()));
        let on_diagonal = self.graph.along(axis).equal(self.graph.along(twin)).then(diagonal);
        let result =
            amplitude.square() * shape(square / length.square(), distance / length) + on_diagonal;
        let demands = [
            (distance, Domain::NonNegative, "a distance"),
            (amplitude, Domain::Real, "the amplitude"),
            (length, Domain::Positive, "the length"),
            (diagonal, Domain::NonNegative, "the diagonal"),
        ];
        for ((value, domain, role), written) in demands.into_iter().zip(written) {
            self.require(value, written, domain, role.into(), Some((result, call.to_string())))?;
        }
        Some(result)
    }

    /// Puts a matrix with rows along `axis` on that axis and its twin. If it is data it must be symmetric.
    pub(super) fn square_matrix(
        &mut self,
        matrix: Term<'g>,
        axis: AxisId,
        batch: Axes,
        written: &Expr,
    ) -> Option<Term<'g>> {
        let (graph, mut matrix) = (self.graph, matrix);
        let twin = graph.axis_id(&graph.axis(axis).twin());
        for other in matrix.axes().without(batch).without(Axes::from_iter([axis, twin])).iter() {
            let onto = if matrix.axes().contains(axis) { twin } else { axis };
            self.pair(onto, other, written)?;
            matrix = element(matrix, other, offset_along(matrix, onto));
        }
        let is_field = |part: &Term| matches!(part.op(), Op::Gather(source, _) if source.is_leaf(Leaf::Value) && source.axes().without(batch).iter().count() == 2);
        for field in
            reachable([matrix], |_| true).into_iter().filter(|part| !part.moves()).filter(is_field)
        {
            let mirror = field.at(&[(axis, graph.along(twin)), (twin, graph.along(axis))]);
            let close = (field - mirror).abs().less_equal(1e-8 * (field.abs() + mirror.abs()));
            let requirement = Requirement::new(
                field - mirror,
                close,
                "symmetric".into(),
                format!("`{written}`"),
                &self.frame,
            );
            self.requirements.push(requirement.without_value());
        }
        Some(matrix)
    }
}
