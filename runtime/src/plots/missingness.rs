//! Which columns are missing together.

use super::Plot;
use super::drawing::*;
use crate::density::percent;
use crate::{MissingCells, MissingPattern, Missingness};

const MAX_PATTERNS: usize = 15;
/// With more columns than this, the complete ones are left out.
const MAX_COLUMNS: usize = 12;

impl Missingness {
    /// A row for each column with the share that it lacks, against the 15 commonest patterns of
    /// gaps with the number of rows that have each.
    ///
    /// ```
    #[doc = crate::doc_model!()]
    /// assert!(heights.missingness()?.plot().to_svg().contains("height (20%)"));
    /// # Ok::<(), lacuna::Error>(())
    /// ```
    pub fn plot(&self) -> Plot {
        let (mut columns, mut notes) = (Vec::from_iter(self.columns()), Vec::new());
        let complete = columns.iter().filter(|column| column.missing == 0).count();
        if columns.len() > MAX_COLUMNS && (1..columns.len()).contains(&complete) {
            columns.retain(|column| column.missing > 0);
            notes.push(format!("{complete} complete column(s) are not shown."));
        }
        let (patterns, rest) = self.patterns().split_at(self.patterns().len().min(MAX_PATTERNS));
        if !rest.is_empty() {
            let rows = counted(rest.iter().map(|pattern| pattern.rows.len()).sum());
            notes
                .push(format!("{rows} more row(s) have {} other pattern(s).", counted(rest.len())));
        }
        let cells = |are_missing: bool| {
            let all = (0..patterns.len()).flat_map(|x| (0..columns.len()).map(move |y| (x, y)));
            all.filter(|&(x, y)| patterns[x].lacks.contains(&columns[y].name) == are_missing)
                .map(|(x, y)| [-0.45, 0.45].map(|side| [x as f64 + side, y as f64 + side]))
                .collect::<Vec<_>>()
        };
        let marks = [
            Mark::boxes(cells(false), SILVER).keyed("observed"),
            Mark::boxes(cells(true), VERMILION).keyed("missing"),
        ];
        let size = |pattern: &MissingPattern| counted(pattern.rows.len());
        let sizes =
            Axis::new("Rows with each pattern", Ticks::Labels(patterns.iter().map(size).collect()));
        let name = |column: &&MissingCells| match column.missing {
            0 => column.name.clone(),
            missing => {
                format!("{} ({})", column.name, percent(missing as f64 / column.cells as f64))
            }
        };
        let panel = Panel::list(sizes, columns.iter().map(name).collect(), marks);
        Plot(Scene::new("Patterns of missing cells".into(), vec![panel], 1).noting(notes))
    }
}
