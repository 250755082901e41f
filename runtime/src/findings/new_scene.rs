//! Carries a fit's draws over to other rows of the same model.

use super::scene::{Marks, Scene, bounded};
use super::trace::reading;
use crate::data::Cells;
use crate::density::spec::{Axis, AxisId, Censoring, Kind, Mark, Requirement, Spec, VariableId};
use crate::density::{Coordinates, Dataset, Variables, check_some};
use crate::error::listed;
use crate::{Error, Result};

/// A Gaussian process factors a matrix over its old and new rows in every draw.
const MAX_CORRELATED_ROWS: usize = 2000;

/// Takes the elements of a variable in some data to those with the same labels in other data, in
/// which the same rows come last or first.
pub fn translator(
    from: &Dataset,
    to: &Dataset,
    id: VariableId,
    rows_are_last: bool,
) -> impl Fn(usize) -> Option<usize> + use<> {
    let space = from.spec.variables[id].space;
    let along = |&axis: &AxisId| {
        let index = |index: usize| match from.spec.axes[axis] {
            Axis::Labels(_) | Axis::Steps(_) => to.find(axis, &from.name(axis, index)),
            Axis::Rows(_) if rows_are_last => Some(index + to.lengths[axis] - from.lengths[axis]),
            _ => Some(index),
        };
        let stride = to.shape(space, axis).stride;
        (
            from.shape(space, axis),
            Vec::from_iter((0..from.lengths[axis]).map(|at| Some(index(at)? * stride))),
        )
    };
    let axes = Vec::from_iter(from.spec.spaces[space].iter().map(along));
    move |element| axes.iter().map(|(shape, offsets)| offsets[shape.index(element)]).sum()
}

/// A scene on other data, and its open cells. `old_rows` has the first column of each set of rows
/// that ends with the fit's own. The columns that are `ignored` are open wherever a `~` covers them.
pub fn carry_over<'a>(
    old: &Scene<'a>,
    mut new: Dataset,
    old_rows: &Variables,
    ignored: &Variables,
) -> (Scene<'a>, Marks) {
    let (spec, mut open, bounded) = (old.spec(), Marks::default(), bounded(&new));
    let mut places = vec![Vec::new(); spec.variables.len()];
    for (id, variable) in spec.variables.iter().enumerate() {
        let is_new = |&axis: &AxisId| matches!(spec.axes[axis], Axis::Rows(first) if !old_rows.contains(&first));
        let is_on_grid = spec
            .grids()
            .any(|(_, grid)| spec.grid_axes(grid).iter().all(|axis| variable.axes.contains(axis)));
        let is_carried = !is_on_grid && !variable.axes.iter().any(is_new);
        let mut is_old = vec![false; new.size(variable.space)];
        if is_carried && !matches!(variable.kind, Kind::Derived | Kind::Constant(_)) {
            let moved = translator(&old.dataset, &new, id, true);
            (0..old.dataset.size(variable.space))
                .filter_map(&moved)
                .for_each(|element| is_old[element] = true);
            places[id] = old
                .coordinates
                .of(id)
                .filter_map(|(at, coordinate)| Some((moved(at)?, coordinate)))
                .collect();
        }
        let covered =
            Vec::from_iter(spec.statements_of(id).flat_map(|(_, recipe)| recipe.covered(&new)));
        match variable.kind {
            Kind::Parameter => open.add(id, covered.into_iter().filter(|&at| !is_old[at])),
            _ if ignored.contains(&id) => {
                let is_kept = |at: usize| is_old[at] && spec.is_by_row(id);
                open.add(id, covered.into_iter().filter(|&at| !is_kept(at)));
            }
            _ => {}
        }
        if variable.column().is_some() {
            let mut gaps = new.gaps(id);
            bounded.of(id).for_each(|at| gaps[at] = true);
            places[id].retain(|&(at, _)| gaps[at] && !open.has((id, at)));
            places[id].iter().for_each(|&(at, _)| gaps[at] = false);
            open.add(id, (0..gaps.len()).filter(|&at| gaps[at]));
        }
    }
    for &id in ignored {
        for all in
            [&mut new.cells[id], &mut new.codes[id]].into_iter().filter(|all| !all.is_empty())
        {
            open.of(id).for_each(|element| all[element] = f64::NAN);
        }
    }
    (Scene::new(new.into(), Coordinates::from_places(places).into(), old.draws.clone()), open)
}

/// A flag that marks censored cells may be left out where those cells are too, or are ignored.
pub fn settle_flags(spec: &Spec, fields: &mut [Cells], ignored: &Variables) -> Result<()> {
    for &Censoring { variable: id, applies, mark, statement, .. } in spec.censorings {
        let is_ignored = ignored.contains(&id);
        if let Mark::Flag(flag, when) = mark {
            let settled = |(&own, cell): (&f64, &f64)| {
                let is_moot = if is_ignored {
                    own.is_nan() || spec.fed_by(id).is_some()
                } else {
                    own.is_nan() && cell.is_nan()
                };
                if is_moot { f64::from(!when) } else { own }
            };
            fields[flag] = Cells::Numbers(
                fields[flag].numbers().iter().zip(fields[id].numbers()).map(settled).collect(),
            );
        }
        for (other, column) in spec.columns().filter(|&(other, _)| !is_ignored && other != id) {
            let gap = fields[other].numbers().iter().position(|cell| cell.is_nan());
            if gap.is_some() && !column.incomplete && reading(spec, &[other].into())[applies] {
                let problem = format!(
                    "it is absent or missing, so nothing says which cells of `{statement}` are censored"
                );
                return Err(Error::data(&[spec.variables[other].name], gap, problem));
            }
        }
    }
    Ok(())
}

/// What the model demands of the cells that are there.
pub fn check_values(new: &Dataset, ignored: &Variables) -> Result<()> {
    let spec = new.spec;
    let lacks_cells = |id: VariableId| {
        let is_foreseen = new.can_have_gaps(id) && spec.has_statement(id);
        ignored.contains(&id) || (!is_foreseen && new.cells[id].iter().any(|cell| cell.is_nan()))
    };
    let unsure = reading(spec, &(0..spec.variables.len()).filter(|&id| lacks_cells(id)).collect());
    check_some(new, |&Requirement { space, value, holds, applies, .. }| {
        !(spec.has_cases(space) || unsure[value] || unsure[holds] || unsure[applies])
    })
}

/// Refuses a label that has no parameter of its own in the fit, unless it may be a new group.
pub fn check_labels(old: &Dataset, new: &Dataset, has_new_groups: bool) -> Result<()> {
    let spec = old.spec;
    for (id, column) in spec.columns() {
        let (Some((known, _)), Some((labels, _))) = (old.labels_of(id), new.labels_of(id)) else {
            continue;
        };
        let is_own = |&axis: &AxisId| matches!(spec.axes[axis], Axis::Labels(first) | Axis::Steps(first) if Some(first) == column.labels);
        let is_indexed = |id: VariableId| {
            !spec.is_by_row(id)
                && matches!(spec.variables[id].kind, Kind::Parameter)
                && spec.variables[id].axes.iter().any(is_own)
        };
        let mut indexed =
            spec.statements().filter(|(_, recipe)| is_indexed(recipe.variable)).peekable();
        if indexed.peek().is_none() {
            continue;
        }
        let fixed = indexed.find(|(_, own)| {
            own.together(old).map(|it| it.size) != own.together(new).map(|it| it.size)
        });
        let remedy = match fixed {
            Some((_, recipe)) => format!("`{}` leaves no room for another", recipe.statement),
            None if has_new_groups => continue,
            None => "to draw effects for it, use `predict_with` and `Simulation::default().new_groups()`".into(),
        };
        let known_set = std::collections::HashSet::<&String>::from_iter(known);
        let label = |code: f64| labels.get(code as usize).filter(|_| !code.is_nan());
        let mut rows = new.codes[id].iter().map(|&code| label(code)).enumerate();
        if let Some((row, Some(label))) =
            rows.find(|(_, own)| own.is_some_and(|own| !known_set.contains(own)))
        {
            let seen = listed(known.iter().map(|label| format!("{label:?}")), 8);
            let problem = format!("the label {label:?} is unseen: the fit has {seen}; {remedy}");
            return Err(Error::data(&[spec.variables[id].name], Some(row), problem));
        }
    }
    Ok(())
}

/// The first column of each set of rows that one of these variables correlates. New rows then
/// depend on the old, as in a Gaussian process.
pub fn correlated_rows(old: &Dataset, new: &Dataset, variables: &Variables) -> Result<Variables> {
    let (spec, mut firsts) = (old.spec, Variables::new());
    for recipe in variables.iter().filter_map(|&id| spec.across_rows(id)) {
        let variable = &spec.variables[recipe.variable];
        let is_matrix =
            |&&id: &&VariableId| matches!(old.fields.get(id), Some(Cells::Matrix { .. }));
        for &axis in variable.axes {
            let Axis::Rows(first) = spec.axes[axis] else { continue };
            let rows = old.lengths[axis] + new.lengths[axis];
            let why = match variable.parents.iter().find(is_matrix) {
                Some(&matrix) => format!(
                    "`{}` has no distances between them; give the positions as columns instead",
                    spec.variables[matrix].name
                ),
                None if rows > MAX_CORRELATED_ROWS => {
                    format!(
                        "there are {rows} of them in all, and the most is {MAX_CORRELATED_ROWS}"
                    )
                }
                None => {
                    firsts.insert(first);
                    continue;
                }
            };
            return Err(Error::Inapplicable(format!(
                "in `{}`, new rows are correlated with the fit's, but {why}",
                recipe.statement
            )));
        }
    }
    Ok(firsts)
}

/// The rows of one, and then those of the other.
pub fn stacked(first: &Cells, second: &Cells) -> Cells {
    match (first, second) {
        (Cells::Text { labels, codes }, Cells::Text { labels: more, codes: others }) => {
            let others = others.iter().map(|code| code + labels.len() as f64);
            Cells::Text {
                labels: [&labels[..], more].concat(),
                codes: codes.iter().copied().chain(others).collect(),
            }
        }
        (&Cells::Matrix { rows, columns, ref by_column }, _) => {
            let (more, others) = (second.rows(), second.numbers());
            let column = |at: usize| {
                [&by_column[at * rows..][..rows], &others[at * more..][..more]].concat()
            };
            Cells::Matrix {
                rows: rows + more,
                columns,
                by_column: (0..columns).flat_map(column).collect(),
            }
        }
        _ => Cells::Numbers([first.numbers(), second.numbers()].concat()),
    }
}
