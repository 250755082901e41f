//! A model's data in the user's row order, with every scalar that follows from the data alone.

use std::ops::Range;

use super::spec::{AxisId, Kind, Leaf, Node, NodeId, Reduction, Spec, VariableId};
use super::{BATCH, Sweep};
use crate::data::FieldValue;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Dataset {
    pub spec: &'static Spec,
    /// For each variable: a column, one number for a constant, and otherwise nothing.
    pub cells: Vec<Vec<f64>>,
    /// For each axis.
    pub lengths: Vec<usize>,
    /// For each node.
    pub constants: Vec<Option<f64>>,
}

/// `0..len` in pieces that a sweep can take.
pub fn batches(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(BATCH).map(move |start| start..len.min(start + BATCH))
}

impl Dataset {
    pub fn new(spec: &'static Spec, fields: &[&dyn FieldValue]) -> Result<Self> {
        let numbers = fields
            .iter()
            .zip(spec.variables)
            .map(|(field, variable)| field.to_numbers(variable.name));
        let mut cells = numbers.collect::<Result<Vec<_>>>()?;
        cells.resize(spec.variables.len(), Vec::new());
        let lengths =
            (0..spec.axes.len()).map(|axis| length(spec, &cells, axis)).collect::<Result<_>>()?;

        let mut dataset = Self { spec, cells, lengths, constants: vec![None; spec.nodes.len()] };
        for id in 0..spec.nodes.len() {
            dataset.constants[id] = dataset.constant(id);
        }
        Ok(dataset)
    }

    pub fn sweep(&self, targets: &[NodeId]) -> Sweep {
        Sweep::new(self.spec, &self.constants, targets, BATCH)
    }

    /// Evaluates a sweep on some rows. A scalar is the same in all of them.
    pub fn run(&self, sweep: &mut Sweep, rows: impl ExactSizeIterator<Item = usize> + Clone) {
        sweep.run(rows.len(), |variable: VariableId, out| {
            let cells = &self.cells[variable];
            match self.spec.variables[variable].axis {
                Some(_) => {
                    out.iter_mut().zip(rows.clone()).for_each(|(out, row)| *out = cells[row])
                }
                None => out.fill(cells.first().copied().unwrap_or(f64::NAN)),
            }
        });
    }

    /// A node's values on the rows where every cell that it reads is observed.
    pub fn observed(&self, axis: AxisId, id: NodeId) -> Vec<f64> {
        let (mut sweep, mut observed) = (self.sweep(&[id]), Vec::new());
        for rows in batches(self.lengths[axis]) {
            self.run(&mut sweep, rows);
            let values = sweep.values(id).iter().enumerate();
            observed
                .extend(values.filter(|&(at, _)| sweep.is_complete(at)).map(|(_, value)| value));
        }
        observed
    }

    fn constant(&self, id: NodeId) -> Option<f64> {
        Some(match self.spec.nodes[id] {
            Node::Number(value) => value,
            Node::Leaf(Leaf::Value, variable)
                if matches!(self.spec.variables[variable].kind, Kind::Constant) =>
            {
                self.cells[variable][0]
            }
            Node::Leaf(..) => return None,
            Node::Reduce(Reduction::Sum, axis, row) => {
                let mut sweep = self.sweep(&[row]);
                let subtotal = |rows| {
                    self.run(&mut sweep, rows);
                    sweep.values(row).iter().sum::<f64>()
                };
                batches(self.lengths[axis]).map(subtotal).sum()
            }
            Node::Reduce(Reduction::ObservedMean, axis, row) => {
                crate::math::mean(&self.observed(axis, row))
            }
            Node::Reduce(Reduction::ObservedSd, axis, row) => {
                crate::math::sd(&self.observed(axis, row))
            }
            node if node.operands().all(|operand| self.constants[operand].is_some()) => {
                let mut sweep = Sweep::new(self.spec, &self.constants, &[id], 1);
                self.run(&mut sweep, 0..1);
                sweep.values(id)[0]
            }
            _ => return None,
        })
    }
}

fn length(spec: &Spec, cells: &[Vec<f64>], axis: AxisId) -> Result<usize> {
    let on_axis = spec
        .variables
        .iter()
        .zip(cells)
        .filter(|(v, _)| v.column().is_some() && v.axis == Some(axis));
    let mut lengths = on_axis.map(|(variable, cells)| (variable.name, cells.len()));
    let (first, length) = lengths.next().expect("Lacuna's bug: an axis has no column");
    let Some((other, its_length)) = lengths.find(|&(_, other)| other != length) else {
        return Ok(length);
    };
    let problem = format!(
        "`{first}` has {length} cell(s) and `{other}` has {its_length}, but the model uses them \
         together, row by row, so they need one length"
    );
    Err(Error::data(&[first, other], None, problem))
}
