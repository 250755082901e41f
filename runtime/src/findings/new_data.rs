//! What a prediction can be made for.

use crate::data::{Cells, Element, FieldValue, Request, Table};
use crate::density::Dataset;
use crate::density::spec::{Kind, Op, Spec, VariableId};
use crate::error::shown;
use crate::fit::{CompleteCases, Model, requests};
use crate::{Error, Result};

/// Rows to predict with the model `M`: a [`Table`], a struct `M` or a [`Grid`](crate::Grid).
/// A struct's empty columns count as absent.
///
/// ```
#[doc = crate::doc_model!()]
/// let fit = heights.sample(&Nuts::default().seed(1))?;
/// let table = Table::default().with("name", ["Ada", "Max"]);
/// assert_eq!(fit.predict(Heights::height, &table)?.len(), 2);
/// assert_eq!(fit.predict(Heights::height, &Heights { height: vec![None; 3] })?.len(), 3);
/// # Ok::<(), lacuna::Error>(())
/// ```
pub trait NewData<M> {
    /// Columns that are not wanted need not be read.
    #[doc(hidden)]
    fn rows(&self, is_wanted: &dyn Fn(VariableId) -> bool) -> Result<Rows>;
}

#[doc(hidden)]
pub struct Rows {
    /// For each field, its cells if they were given.
    pub(super) fields: Vec<Option<Cells>>,
    /// How many rows it has, if not.
    pub(super) counts: Vec<usize>,
    /// Whether the labels of some group are new on purpose.
    pub(super) has_new_groups: bool,
}

impl<M: Model> NewData<M> for Table {
    fn rows(&self, is_wanted: &dyn Fn(VariableId) -> bool) -> Result<Rows> {
        Rows::of_table(M::__spec(), self, is_wanted)
    }
}

impl<M: Model> NewData<M> for M {
    fn rows(&self, is_wanted: &dyn Fn(VariableId) -> bool) -> Result<Rows> {
        Rows::of_struct(M::__spec(), &self.__fields(), &M::default().__fields(), is_wanted)
    }
}

impl<M: Model> NewData<M> for CompleteCases<M> {
    fn rows(&self, is_wanted: &dyn Fn(VariableId) -> bool) -> Result<Rows> {
        <M as NewData<M>>::rows(self, is_wanted)
    }
}

/// Even an outcome is read for its cells that no `~` covers, such as the first of a series.
fn is_read(spec: &Spec, is_wanted: &dyn Fn(VariableId) -> bool, id: VariableId) -> bool {
    let covers_all = |covers: usize| matches!(spec.nodes[covers].op, Op::Number(1.0));
    is_wanted(id) || !spec.statements_of(id).any(|(_, recipe)| covers_all(recipe.covers))
}

impl Rows {
    fn of_table(
        spec: &Spec,
        table: &Table,
        is_wanted: &dyn Fn(VariableId) -> bool,
    ) -> Result<Self> {
        let (ids, all) = requests(spec);
        let wanted = ids.into_iter().zip(all).filter(|&(id, _)| is_read(spec, is_wanted, id));
        let (ids, requests): (Vec<_>, Vec<_>) = wanted
            .map(|(id, request)| {
                // In a column of plain text `NA` is a label, here as in the fit.
                let incomplete = request.incomplete || request.element != Element::Text;
                (id, Request { incomplete, ..request })
            })
            .unzip();
        let (rows, columns) = table.read_present(&requests)?;
        let mut fields: Vec<Option<Cells>> = vec![None; spec.variables.len()];
        for (id, column) in spec.columns() {
            let own = ids.iter().zip(&columns).filter(|each| *each.0 == id).map(|each| each.1);
            fields[id] = match &Vec::from_iter(own)[..] {
                own if own.iter().all(|cells| cells.is_none()) => None,
                [only] => (*only).clone(),
                own => {
                    if let Some(absent) = own.iter().position(|cells| cells.is_none()) {
                        let problem =
                            format!("the new data lack its column {:?}", column.headers[absent]);
                        return Err(Error::data(&[spec.variables[id].name], None, problem));
                    }
                    let by_column = own.iter().copied().flatten().flat_map(Cells::numbers).copied();
                    Some(Cells::Matrix { rows, columns: own.len(), by_column: by_column.collect() })
                }
            };
        }
        Ok(Self { counts: vec![rows; fields.len()], fields, has_new_groups: false })
    }

    fn of_struct(
        spec: &Spec,
        given: &[&dyn FieldValue],
        defaults: &[&dyn FieldValue],
        is_wanted: &dyn Fn(VariableId) -> bool,
    ) -> Result<Self> {
        let mut fields = Vec::new();
        for (id, (own, default)) in given.iter().zip(defaults).enumerate() {
            let name = spec.variables[id].name;
            let (own, default) = (own.to_cells(name), default.to_cells(name)?);
            let own = if is_read(spec, is_wanted, id) { Some(own?) } else { own.ok() };
            fields.push(own.filter(|own| own.numbers() != default.numbers()));
        }
        // The outcome's own length counts only if nothing else in its rows was given.
        let count = |id: VariableId| {
            let first = spec.variables[id].column().map(|column| column.rows);
            let lengths = spec.columns().filter_map(|(other, column)| {
                Some((Some(column.rows) == first, is_wanted(other), fields[other].as_ref()?.rows()))
            });
            lengths.max().map_or(0, |best| best.2)
        };
        Ok(Self { counts: (0..fields.len()).map(count).collect(), fields, has_new_groups: false })
    }

    pub(super) fn is_absent(&self, id: VariableId) -> bool {
        self.fields[id].is_none()
    }

    /// With NaN for what is absent or not wanted, and the constants that the model was fitted with.
    pub(super) fn fields(
        &self,
        fitted: &Dataset,
        is_wanted: &dyn Fn(VariableId) -> bool,
    ) -> Result<Vec<Cells>> {
        let field = |(id, old): (VariableId, &Cells)| {
            let (variable, given) = (&fitted.spec.variables[id], self.fields[id].as_ref());
            let (rows, blank) = (self.counts[id], |len| vec![f64::NAN; len]);
            let problem = match (
                &variable.kind,
                given.filter(|_| is_read(fitted.spec, is_wanted, id)),
                old,
            ) {
                (Kind::Constant(_), Some(own), _) if own.numbers() != old.numbers() => format!(
                    "it is {} in the new data, but the model was fitted with {}; refit it to change a constant",
                    shown(own.numbers()[0]),
                    shown(old.numbers()[0]),
                ),
                (Kind::Constant(_), ..) => return Ok(old.clone()),
                (_, Some(Cells::Matrix { columns, .. }), Cells::Matrix { columns: had, .. })
                    if columns != had =>
                {
                    format!("it has {columns} column(s) in the new data, but had {had} in the fit")
                }
                (_, Some(Cells::Numbers(only)), Cells::Matrix { .. }) => {
                    return Ok(Cells::Matrix { rows, columns: 1, by_column: only.clone() });
                }
                (_, Some(own), _) => return Ok(own.clone()),
                (.., &Cells::Matrix { columns, .. }) => {
                    return Ok(Cells::Matrix { rows, columns, by_column: blank(rows * columns) });
                }
                (.., Cells::Text { .. }) => {
                    return Ok(Cells::Text { labels: Vec::new(), codes: blank(rows) });
                }
                (.., Cells::Numbers(_)) => return Ok(Cells::Numbers(blank(rows))),
            };
            Err(Error::data(&[variable.name], None, problem))
        };
        fitted.fields.iter().enumerate().map(field).collect()
    }
}
