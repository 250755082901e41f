//! Finds how the sums over discrete unknowns nest.
//!
//! A level is a set of axes, such as the rows or the sites, each of whose elements is a unit with a
//! sum of its own. A term's home is the innermost level whose unknowns it reads. Where a row reads
//! its site's unknown, the level of rows lies inside that of sites.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::graph::{Axes, AxisId, Op, Reduction, Routine, Term, VariableId, reachable};

/// An unknown reaches beyond its own unit and those inside it.
pub struct Tangled;

#[derive(Clone, PartialEq)]
pub struct Outer<'g> {
    pub unit: Axes,
    /// Along each of its axes, for each inner unit.
    pub indices: Vec<(AxisId, Term<'g>)>,
}

/// For one set of unknowns that meet, directly or through each other.
#[derive(Clone)]
pub struct Nesting<'g> {
    pub variables: BTreeSet<VariableId>,
    /// Only terms that read one of the variables have a home.
    pub homes: HashMap<Term<'g>, Axes>,
    /// Leaves out the level of scalars, which lies around all others.
    pub outers: BTreeMap<Axes, Outer<'g>>,
}

fn is_identity(indices: &[(AxisId, Term)]) -> bool {
    indices.iter().all(|&(axis, index)| index == index.graph.along(axis))
}

impl<'g> Nesting<'g> {
    pub fn new(variables: BTreeSet<VariableId>) -> Self {
        Self { variables, homes: HashMap::new(), outers: BTreeMap::new() }
    }

    pub fn home(&self, term: Term<'g>) -> Option<Axes> {
        self.homes.get(&term).copied()
    }

    pub fn add(&mut self, root: Term<'g>) -> Result<(), Tangled> {
        for term in reachable([root], Term::moves).into_iter().filter(|term| term.moves()) {
            if let Some(home) = self.find_home(term)? {
                self.homes.insert(term, home);
            }
        }
        Ok(())
    }

    /// The units of every level, each after the one around it.
    pub fn units(&self) -> Vec<Axes> {
        let all = self.homes.values().chain(self.outers.keys()).copied();
        let mut units = Vec::from_iter(all.collect::<BTreeSet<_>>());
        units.sort_by_key(|&unit| self.outwards(unit).count());
        units
    }

    /// For each element of a unit, the offset of the one that it lies in at a level around it.
    pub fn owner(&self, unit: Axes, around: Axes, like: Term<'g>) -> Option<Term<'g>> {
        if unit == around {
            return Some(like.graph.offsets(unit));
        }
        let outer = self.outers.get(&unit)?;
        Some(self.owner(outer.unit, around, like)?.at(&outer.indices))
    }

    fn outwards(&self, unit: Axes) -> impl Iterator<Item = Axes> {
        std::iter::successors(Some(unit), |unit| Some(self.outers.get(unit)?.unit))
    }

    fn find_home(&mut self, term: Term<'g>) -> Result<Option<Axes>, Tangled> {
        let homes = Vec::from_iter(term.op().operands().into_iter().map(|x| self.home(x)));
        let kept = |home: Axes, keeps: bool| if keeps { Ok(Some(home)) } else { Err(Tangled) };
        match (term.op(), &homes[..]) {
            (Op::Leaf(_, id), _) => {
                Ok((self.variables.contains(&id) && !term.is_tuning()).then(|| term.axes()))
            }
            _ if homes.iter().all(Option::is_none) => Ok(None),
            (Op::Gather(source, offsets), &[Some(home), of_offsets]) => {
                let mut indices = offsets.as_indices(source.axes());
                indices.iter().try_for_each(|&(_, index)| self.add(index))?;
                indices.retain(|&(axis, _)| home.contains(axis));
                let reader = self.reader(home, indices)?;
                self.innermost(term, [reader].into_iter().chain(of_offsets))
            }
            (Op::Scatter(onto, pair), &[Some(home), None]) => {
                kept(home, home.is_within(onto) && is_identity(&pair[1].as_indices(onto)))
            }
            (Op::Reduce(Reduction::Sum, ..), &[Some(home)]) => kept(home, home.is_empty()),
            (Op::Routine(routine, axis, ..), &([Some(home)] | [None, Some(home)])) => {
                kept(home, routine != Routine::Cholesky && !home.contains(axis))
            }
            (op, _) if op.is_elementwise() || matches!(op, Op::Gather(..)) => {
                self.innermost(term, homes.into_iter().flatten())
            }
            _ => Err(Tangled),
        }
    }

    /// The level that reads `home` at these indices.
    fn reader(&mut self, home: Axes, indices: Vec<(AxisId, Term<'g>)>) -> Result<Axes, Tangled> {
        if is_identity(&indices) {
            return Ok(home);
        }
        // A row reads its school's district by way of its school.
        if let [(axis, index)] = indices[..]
            && let Op::Gather(between, offsets) = index.op()
        {
            self.attach(between.axes(), Outer { unit: home, indices: vec![(axis, between)] })?;
            return self.reader(between.axes(), offsets.as_indices(between.axes()));
        }
        let unit =
            indices.iter().fold(Axes::default(), |unit, (_, index)| unit.union(index.axes()));
        self.attach(unit, Outer { unit: home, indices }).map(|()| unit)
    }

    fn attach(&mut self, unit: Axes, outer: Outer<'g>) -> Result<(), Tangled> {
        let is_tangled = unit.is_empty()
            || outer.indices.iter().any(|(_, index)| index.moves())
            || self.outwards(outer.unit).any(|around| around == unit)
            || *self.outers.entry(unit).or_insert(outer.clone()) != outer;
        if is_tangled { Err(Tangled) } else { Ok(()) }
    }

    /// Of the homes of a term's operands, which are all among its own axes.
    fn innermost(
        &mut self,
        term: Term<'g>,
        homes: impl Iterator<Item = Axes>,
    ) -> Result<Option<Axes>, Tangled> {
        let mut homes = Vec::from_iter(homes.collect::<BTreeSet<_>>());
        homes.sort_by_key(|home| home.iter().count());
        for &[unit, inner] in homes.array_windows().filter(|[unit, _]| !unit.is_empty()) {
            if !unit.is_within(inner) {
                return Err(Tangled);
            }
            let indices = unit.iter().map(|axis| (axis, term.graph.along(axis))).collect();
            self.attach(inner, Outer { unit, indices })?;
        }
        Ok(homes.pop())
    }
}
