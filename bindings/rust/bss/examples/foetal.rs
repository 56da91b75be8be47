//! Separates the foetal ECG recording whose path is given, and prints the unmixing matrix.

use std::{env, error::Error, fs};

use bss::{Context, View};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: foetal foetal_ecg.dat")?;
    let table: Vec<f64> = fs::read_to_string(path)?
        .lines()
        .flat_map(|line| line.split_whitespace().skip(1)) // the first column is the time
        .map(str::parse)
        .collect::<Result<_, _>>()?;

    let model = Context::new()?.fit("jade | oforia", View::interleaved(&table, 8)?)?;

    let unmixing = model.unmixing::<f64>()?;
    for row in 0..unmixing.rows() {
        let cells: Vec<_> = unmixing
            .row(row)
            .iter()
            .map(|w| format!("{w:.16e}"))
            .collect();
        println!("{}", cells.join(" "));
    }
    Ok(())
}
