//! Times `from_csv` on ten columns, beside the csv crate on the same file.

#[expect(dead_code, reason = "this uses only its timing and random numbers")]
mod support;

use lacuna::prelude::*;
use rand::RngExt;
use std::error::Error;
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::Path;
use support::{figure, seconds_each};

const SIZES: [usize; 2] = [1_000, 1_000_000];
const REPEATS: usize = 5;

model! {
    struct Wide {
        y: Vec<f64>, x1: Vec<f64>, x2: Vec<f64>, x3: Vec<f64>, x4: Vec<f64>, x5: Vec<f64>,
        gappy: Vec<Option<f64>>, count: Vec<u32>, flag: Vec<bool>, site: Vec<String>,
    }

    y ~ Normal(a[site] + x1 + x2 + x3 + x4 + x5 + gappy + count + flag, 1);
    gappy ~ Normal(0, 1);
    a[site] ~ Normal(0, 1);
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("wide.csv");
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("Milliseconds, the best of {REPEATS}.\n");
    println!("| rows | csv, split only | csv, into columns | `from_csv` | on one thread |");
    println!("| ---: | ---: | ---: | ---: | ---: |");
    for rows in SIZES.into_iter().filter(|rows| support::is_wanted(&[&rows.to_string()])) {
        write(&path, rows)?;
        let times = [
            best(|| each_record(&path, |record| _ = black_box(record)).unwrap()),
            best(|| by_hand(&path).unwrap()),
            best(|| Wide::from_csv(&path).unwrap()),
            best(|| one_thread.install(|| Wide::from_csv(&path).unwrap())),
        ];
        println!("| {rows} | {} |", times.join(" | "));
    }
    Ok(())
}

fn best<T>(work: impl Fn() -> T) -> String {
    figure(1e3 * (0..REPEATS).map(|_| seconds_each(&work)).fold(f64::INFINITY, f64::min))
}

fn write(path: &Path, rows: usize) -> std::io::Result<()> {
    let (mut out, mut rng) = (BufWriter::new(std::fs::File::create(path)?), support::rng());
    writeln!(out, "y,x1,x2,x3,x4,x5,gappy,count,flag,site")?;
    for _ in 0..rows {
        let numbers = support::normals(7, &mut rng);
        numbers[..6].iter().try_for_each(|number| write!(out, "{number:.6},"))?;
        let gappy = if rng.random_bool(0.1) { "NA".into() } else { format!("{:.6}", numbers[6]) };
        let (count, site) = (rng.random_range(0..100), rng.random_range(0..50));
        writeln!(out, "{gappy},{count},{},site {site}", rng.random_bool(0.5))?;
    }
    out.flush()
}

fn each_record(path: &Path, mut take: impl FnMut(&csv::StringRecord)) -> csv::Result<()> {
    let (mut reader, mut record) = (csv::Reader::from_path(path)?, csv::StringRecord::new());
    while reader.read_record(&mut record)? {
        take(&record);
    }
    Ok(())
}

/// The plain loop that a user would write for this file alone.
fn by_hand(path: &Path) -> csv::Result<Wide> {
    let mut wide = Wide::default();
    each_record(path, |record| {
        let Wide { y, x1, x2, x3, x4, x5, .. } = &mut wide;
        for (column, cell) in [y, x1, x2, x3, x4, x5].into_iter().zip(record) {
            column.push(cell.parse().unwrap());
        }
        wide.gappy.push(record[6].parse().ok());
        wide.count.push(record[7].parse().unwrap());
        wide.flag.push(record[8].parse().unwrap());
        wide.site.push(record[9].into());
    })?;
    Ok(wide)
}
