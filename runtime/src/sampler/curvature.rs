//! The curvature of the log density at a point, in whitened coordinates, by differences of gradients.

use nalgebra::{DMatrix, DVector};

use super::hamiltonian::Hamiltonian;
use super::whitening::Whitening;

/// In sds.
const NUDGE: f64 = 1e-3;

pub struct Curvature<'a, 't> {
    hamiltonian: &'a mut Hamiltonian<'t>,
    base: &'a Whitening,
    centre: DVector<f64>,
    slope: DVector<f64>,
}

impl<'a, 't> Curvature<'a, 't> {
    /// Here and below, `None` if the density is not finite.
    pub fn at(
        hamiltonian: &'a mut Hamiltonian<'t>,
        base: &'a Whitening,
        centre: &[f64],
    ) -> Option<Self> {
        let slope = slope(hamiltonian, base, centre)?;
        Some(Self { hamiltonian, base, centre: DVector::from_row_slice(centre), slope })
    }

    pub fn times(&mut self, direction: &[f64]) -> Option<DVector<f64>> {
        let nudged = &self.centre + NUDGE * self.base.base(direction);
        Some((&self.slope - slope(self.hamiltonian, self.base, nudged.as_slice())?) / NUDGE)
    }

    /// The whitening of the normal with this curvature, if there is one. The base must be all dense.
    pub fn whitening(mut self) -> Option<Whitening> {
        let mut matrix = DMatrix::identity(self.centre.len(), self.centre.len());
        for mut column in matrix.column_iter_mut() {
            let product = self.times(column.as_slice())?;
            column.copy_from(&product);
        }
        let root = matrix.symmetric_part().cholesky()?.inverse().cholesky()?.unpack();
        Some(Whitening { dense: &self.base.dense * root, ..self.base.clone() })
    }
}

fn slope(
    hamiltonian: &mut Hamiltonian,
    base: &Whitening,
    position: &[f64],
) -> Option<DVector<f64>> {
    let mut gradient = vec![0.0; position.len()];
    let is_finite = hamiltonian.log_density(position, &mut gradient).is_finite();
    Some(base.base_transposed(&gradient)).filter(|slope| is_finite && slope.sum().is_finite())
}
