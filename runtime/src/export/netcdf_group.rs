//! One group of a netCDF file, whose dimensions are named and labelled as the model's axes are.

use netcdf_writer::{self as nc, DimensionId, NcAttrValue, NcFileBuilder, NcWriteType};
use std::collections::{HashMap, HashSet};

use crate::density::Dataset;
use crate::density::spec::{Axis, AxisId, VariableId};
use crate::fit::Fitted;

pub type Written<T> = Result<T, nc::Error>;

pub enum Values<'a> {
    /// Draw after draw.
    Draws(Vec<f64>),
    Data(Vec<f64>),
    Text(Vec<&'a str>),
}

#[derive(PartialEq)]
enum Labels {
    Numbers(Vec<i64>),
    Text(Vec<String>),
}

/// It is in the file once it has a variable.
pub struct Group<'a> {
    file: &'a mut NcFileBuilder,
    fitted: &'a Fitted,
    name: &'static str,
    /// Dimensions with their labels, and variables with none.
    members: HashMap<String, Option<(DimensionId, Labels)>>,
}

impl<'a> Group<'a> {
    pub fn new(file: &'a mut NcFileBuilder, fitted: &'a Fitted, name: &'static str) -> Self {
        Self { file, fitted, name, members: HashMap::new() }
    }

    /// Some elements of a variable, if there are any. They keep its axes if they are all of it,
    /// and otherwise have a dimension of their own.
    pub fn add(
        &mut self,
        id: VariableId,
        elements: &[usize],
        values: Values,
    ) -> Written<Option<nc::VariableId>> {
        if elements.is_empty() {
            return Ok(None);
        }
        let (dataset, variable) = (&*self.fitted.dataset, &self.fitted.dataset.spec.variables[id]);
        let mut dimensions =
            if matches!(values, Values::Draws(_)) { self.chains_and_draws()? } else { Vec::new() };
        if elements == dataset.in_order(id) {
            for (place, &axis) in variable.axes.iter().enumerate() {
                let own = || format!("{}_dim_{place}", variable.name);
                let name = axis_name(dataset, axis).map_or_else(own, String::from);
                let labels = labels_along(dataset, axis, 0..dataset.lengths[axis]);
                dimensions.push(self.dimension(&name, labels, &dimensions)?);
            }
        } else {
            let which = if self.name == "posterior" { "missing" } else { "observed" };
            let name = format!("{}_{which}", variable.name);
            dimensions.push(self.dimension(
                &name,
                labels_of(dataset, id, elements),
                &dimensions,
            )?);
        }

        // A variable that has a dimension's name would be taken for its labels.
        let is_taken = |axis| axis_name(dataset, axis) == Some(variable.name);
        let suffix = if (0..dataset.lengths.len()).any(is_taken) { "_values" } else { "" };
        let name = format!("{}{suffix}", variable.name);
        let is_free =
            |own: &String| !self.members.contains_key(own) && !["chain", "draw"].contains(&&**own);
        let name = numbered(&name).find(is_free).unwrap_or_default();
        self.members.insert(name.clone(), None);
        Ok(Some(match values {
            Values::Draws(all) | Values::Data(all) => self.numbers(&name, &dimensions, &all)?,
            Values::Text(all) => self.text(&name, &dimensions, all.into_iter())?,
        }))
    }

    /// One number for each draw.
    pub fn add_statistic(
        &mut self,
        name: &str,
        all: &[impl NcWriteType],
    ) -> Written<nc::VariableId> {
        let dimensions = self.chains_and_draws()?;
        self.numbers(name, &dimensions, all)
    }

    pub fn describe(
        &mut self,
        variable: nc::VariableId,
        name: &str,
        value: NcAttrValue,
    ) -> Written<()> {
        self.file.add_variable_attribute(variable, name, value)
    }

    fn chains_and_draws(&mut self) -> Written<Vec<DimensionId>> {
        let run = self.fitted.posterior.run();
        if self.members.is_empty() {
            for (name, value) in [
                ("inference_library", "lacuna".into()),
                ("inference_library_version", run.release.clone()),
                ("model", self.fitted.dataset.spec.name.into()),
                ("settings", self.fitted.settings().to_string()),
            ] {
                self.file.add_group_attribute(
                    self.name,
                    name,
                    NcAttrValue::Strings(vec![value]),
                )?;
            }
        }
        let chains = run.chains.iter().map(|chain| chain.index as i64).collect();
        let each = [("chain", chains), ("draw", (0..run.draws() as i64).collect())];
        each.into_iter()
            .map(|(name, all)| self.dimension(name, Labels::Numbers(all), &[]))
            .collect()
    }

    /// One with this name and these labels that is not among `used`, under a numbered name if need be.
    fn dimension(
        &mut self,
        name: &str,
        labels: Labels,
        used: &[DimensionId],
    ) -> Written<DimensionId> {
        let suits = |name: &String| match self.members.get(name) {
            Some(member) => {
                member.as_ref().is_some_and(|(id, own)| *own == labels && !used.contains(id))
            }
            None => true,
        };
        let name = numbered(name).find(suits).unwrap_or_default();
        if let Some(Some((id, _))) = self.members.get(&name) {
            return Ok(*id);
        }
        let length = match &labels {
            Labels::Numbers(all) => all.len(),
            Labels::Text(all) => all.len(),
        };
        let id = self.file.add_dimension_path(self.path(&name), length as u64)?;
        match &labels {
            Labels::Numbers(all) => self.numbers(&name, &[id], all)?,
            Labels::Text(all) => self.text(&name, &[id], all.iter().map(String::as_str))?,
        };
        self.members.insert(name, Some((id, labels)));
        Ok(id)
    }

    fn numbers<T: NcWriteType>(
        &mut self,
        name: &str,
        dimensions: &[DimensionId],
        all: &[T],
    ) -> Written<nc::VariableId> {
        let added = self.file.add_variable_path::<T>(self.path(name), dimensions)?;
        self.file.write_variable(added, all).map(|()| added)
    }

    fn text<'t>(
        &mut self,
        name: &str,
        dimensions: &[DimensionId],
        all: impl Iterator<Item = &'t str>,
    ) -> Written<nc::VariableId> {
        let added = self.file.add_string_variable_path(self.path(name), dimensions)?;
        let all = Vec::from_iter(all.map(|text| text.replace('\0', "\u{fffd}")));
        self.file.write_string_variable(added, &all).map(|()| added)
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.name)
    }
}

fn numbered(name: &str) -> impl Iterator<Item = String> {
    [name.into()].into_iter().chain((2..).map(move |number| format!("{name}_{number}")))
}

fn axis_name(dataset: &Dataset, axis: AxisId) -> Option<&'static str> {
    match dataset.spec.axes[axis] {
        Axis::Rows(_) => Some("row"),
        Axis::Labels(column) => Some(dataset.spec.variables[column].name),
        _ => None,
    }
}

/// A row goes by its `#[label]` if every row has its own. Labels that are numbers stay numbers.
fn labels_along(dataset: &Dataset, axis: AxisId, indices: impl Iterator<Item = usize>) -> Labels {
    let rows = 0..dataset.lengths[axis];
    let has_names =
        HashSet::<&str>::from_iter(rows.clone().map_while(|row| dataset.row_name(axis, row))).len()
            == rows.len();
    let name = |index| match dataset.row_name(axis, index) {
        Some(name) if has_names => name.into(),
        _ => dataset.name(axis, index),
    };
    let all = Vec::from_iter(indices.map(name));
    let number =
        |text: &String| text.parse().ok().filter(|number: &i64| number.to_string() == *text);
    all.iter().map(number).collect::<Option<_>>().map_or(Labels::Text(all), Labels::Numbers)
}

/// What stands between the brackets of each element's name.
fn labels_of(dataset: &Dataset, id: VariableId, elements: &[usize]) -> Labels {
    let variable = &dataset.spec.variables[id];
    if let [axis] = *variable.axes {
        return labels_along(dataset, axis, elements.iter().copied());
    }
    let indices = |&element: &usize| {
        let name = dataset.element_name(id, element);
        name[variable.name.len() + 1..name.len() - 1].to_owned()
    };
    Labels::Text(elements.iter().map(indices).collect())
}
