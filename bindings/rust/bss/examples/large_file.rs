//! Fits a raw file of interleaved little-endian `f32` samples, of any size, a block at a time.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::{env, error::Error};

use bss::{Block, Context, Fit, Segment, Source, View};

struct RawFile {
    file: File,
    channels: usize,
    samples: Vec<f32>,
}

impl Source for RawFile {
    fn rewind(&mut self) -> io::Result<()> {
        self.file.rewind()
    }

    fn read(&mut self) -> io::Result<Option<Block<'_>>> {
        let mut bytes = Vec::new();
        let limit = 4 * self.channels as u64 * 16_384;
        if (&self.file).take(limit).read_to_end(&mut bytes)? == 0 {
            return Ok(None);
        }
        self.samples = bytes
            .chunks_exact(4)
            .map(|b| f32::from_le_bytes(b.try_into().unwrap()))
            .collect();
        let view = View::interleaved(&self.samples, self.channels).map_err(io::Error::other)?;
        Ok(Some(Block {
            part: Segment::new(view),
            starts_segment: false,
        }))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, channels] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: large_file FILE CHANNELS".into());
    };
    let mut source = RawFile {
        file: File::open(path)?,
        channels: channels.parse()?,
        samples: Vec::new(),
    };
    let model = Fit::new(&mut Context::new()?, "jade | oforia").source(&mut source)?;
    println!("{}", model.to_json()?);
    Ok(())
}
