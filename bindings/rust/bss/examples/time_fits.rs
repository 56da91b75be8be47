//! The benchmark's timer: `time_fits FILE CHANNELS SAMPLES FITS PIPELINE` prints each fit's
//! seconds, and then the first element of the unmixing matrix.

use std::{env, error::Error, fs, time::Instant};

use bss::{Context, View};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().collect();
    let bytes = fs::read(&arguments[1])?;
    let x: Vec<f64> = bytes
        .chunks_exact(8)
        .map(|b| f64::from_ne_bytes(b.try_into().unwrap()))
        .collect();
    let (channels, mut context) = (arguments[2].parse()?, Context::new()?);
    let (mut seconds, mut corner) = (Vec::new(), 0.0);
    for _ in 0..arguments[4].parse()? {
        let start = Instant::now();
        let view = View::interleaved(&x, channels)?;
        corner = context.fit(&arguments[5], view)?.unmixing::<f64>()?[(0, 0)];
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds
        .iter()
        .chain([&corner])
        .for_each(|value| println!("{value}"));
    Ok(())
}
