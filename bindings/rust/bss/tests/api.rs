//! The safe interface, against the definitions of what it returns.

use std::error::Error as _;
use std::ops::ControlFlow;
use std::sync::{Barrier, Mutex};
use std::{io, panic, thread};

use bss::{Block, Collective, Complex32, Complex64, Context, ErrorKind, Fit, Model, Result};
use bss::{Segment, Source, Stream, View, ViewMut};

const SAMPLES: usize = 6000;
const MIXING: [[f64; 3]; 3] = [[1.0, 2.0, 0.5], [-1.0, 0.7, 1.0], [0.3, -1.0, 2.0]];

/// Uniform on [-1, 1), by a linear congruential generator.
fn noise() -> impl FnMut() -> f64 {
    let mut state = 1u64;
    move || {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Three interleaved channels.
fn mixture() -> Vec<f64> {
    let mut draw = noise();
    let mix = |sources: [f64; 3]| MIXING.map(|row| 1.0 + dot(&row, &sources));
    (0..SAMPLES)
        .flat_map(|_| mix([draw(), draw(), draw()]))
        .collect()
}

fn frames(x: &[f64]) -> View<'_> {
    View::interleaved(x, 3).unwrap()
}

fn unmixing(model: &Model) -> Vec<f64> {
    model.unmixing().unwrap().into_vec()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= tolerance,
            "{found} is not {expected}"
        );
    }
}

#[track_caller]
fn assert_separates(model: &Model) {
    let mut found = [false; 3];
    for row in unmixing(model).chunks(3) {
        let gains = [0, 1, 2].map(|source| dot(row, &MIXING.map(|mixed| mixed[source])));
        let strong = gains
            .iter()
            .position(|gain| gain * gain > 0.99 * dot(&gains, &gains));
        found[strong.expect("an output is still a mixture")] = true;
    }
    assert_eq!(found, [true; 3]);
}

#[test]
fn layouts_and_element_types_separate() -> Result<()> {
    let x = mixture();
    let planar: Vec<f32> = (0..3 * SAMPLES)
        .map(|i| x[i % SAMPLES * 3 + i / SAMPLES] as f32)
        .collect();
    let integers: Vec<i16> = x.iter().map(|value| (1000.0 * value) as i16).collect();
    let every_other = View::strided(&x, [3, SAMPLES / 2], [1, 6])?;
    for view in [
        frames(&x),
        View::planar(&planar, 3)?,
        View::interleaved(&integers, 3)?,
        every_other,
    ] {
        assert_separates(&Context::new()?.fit("auto", view)?);
    }
    Ok(())
}

#[test]
fn transform_inverse_and_remove_follow_the_matrices() -> Result<()> {
    let (x, mut context) = (mixture(), Context::new()?);
    let model = context.fit("jade", frames(&x))?;
    let (mean, w, a) = (
        model.mean::<f64>()?,
        model.unmixing::<f64>()?,
        model.mixing::<f64>()?,
    );
    let [mut sources, mut again, mut cleaned] = [(); 3].map(|()| vec![0.0; x.len()]);
    context.transform(&model, frames(&x), ViewMut::interleaved(&mut sources, 3)?)?;
    context.inverse_transform(
        &model,
        frames(&sources),
        ViewMut::interleaved(&mut again, 3)?,
    )?;
    context.remove(
        &model,
        frames(&x),
        &[1],
        ViewMut::interleaved(&mut cleaned, 3)?,
    )?;

    assert_close(&again, &x, 1e-12);
    for (at, frame) in x.chunks(3).enumerate().map(|(t, frame)| (3 * t, frame)) {
        let expected = [0, 1, 2].map(|i| dot(w.row(i), frame) - dot(w.row(i), &mean));
        assert_close(&sources[at..at + 3], &expected, 1e-12);
        let kept = [0, 1, 2].map(|i| frame[i] - a[(i, 1)] * expected[1]);
        assert_close(&cleaned[at..at + 3], &kept, 1e-12);
    }
    let rebuilt = Model::from_matrices(&w, Some(View::from(&mean)), None)?;
    assert_close(&rebuilt.mixing()?.into_vec(), &a.into_vec(), 1e-12);
    Ok(())
}

#[test]
fn complex_samples_separate() -> Result<()> {
    let (mut draw, gain) = (noise(), Complex32::new(0.3, 0.8));
    let mut symbol = || Complex32::new(draw().signum() as f32, draw().signum() as f32);
    let pairs = (0..SAMPLES).map(|_| (symbol(), symbol()));
    let x: Vec<_> = pairs
        .flat_map(|(a, b)| [2.0 * a + b, 2.0 * gain * a - b])
        .collect();
    let model = Context::new()?.fit("jade", View::interleaved(&x, 2)?)?;
    let mixing = model.mixing::<Complex64>()?;
    assert!(model.is_complex());
    assert!((mixing[(1, 0)] / mixing[(0, 0)] - Complex64::new(0.3, 0.8)).norm() < 0.03);
    assert_eq!(
        model.mixing::<f64>().unwrap_err().kind(),
        ErrorKind::Argument
    );
    Ok(())
}

#[test]
fn the_report_survives_a_file() -> Result<()> {
    let path = format!("{}/model.json", env!("CARGO_TARGET_TMPDIR"));
    let fitted = Context::new()?.fit("jade", frames(&mixture()))?;
    fitted.with_names(&["a", "µ", "c"])?.save(&path)?;
    let model = Model::from_json(&Model::load(&path)?.to_json()?)?;

    assert_eq!(unmixing(&model), unmixing(&fitted));
    assert_eq!(
        [1, 3].map(|channel| model.channel_name(channel)),
        [Some("µ".into()), None]
    );
    assert_eq!(
        (model.rank(), model.samples(), model.notes()),
        (3, SAMPLES, String::new())
    );
    assert!(model.converged() && model.pipeline().contains("cumulants"));
    assert_eq!(model.stages()[2].name, "jade");
    assert_close(&model.kurtosis()?, &[-1.2; 3], 0.1);
    assert_close(&[model.explained_variance()?.iter().sum()], &[1.0], 1e-9);
    assert_close(model.correlation()?.row(1), &[0.0, 1.0, 0.0], 1e-9);
    assert_close(&model.interference()?, &[0.0; 3], 0.01);
    Ok(())
}

#[test]
fn errors_carry_the_kind_and_the_message() -> Result<()> {
    let (mut x, mut context) = (mixture(), Context::new()?);
    assert!(!context.fit("jade(max_iter=1)", frames(&x))?.converged());
    let misspelt = context.fit("jaed", frames(&x));
    let nul = context.fit("jade\0", frames(&x));
    context.set_memory(1)?;
    let no_room = context.fit("jade", frames(&x));
    context.set_memory(0)?;
    x[7] = f64::NAN;
    for (result, kind, words) in [
        (misspelt, ErrorKind::Pipeline, "jade"),
        (nul, ErrorKind::Argument, "null"),
        (no_room, ErrorKind::Memory, "memory"),
        (context.fit("jade", frames(&x)), ErrorKind::Data, "NaN"),
        (Model::load("absent.json"), ErrorKind::Io, "absent.json"),
    ] {
        let error = result.unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(words),
            "{error:?}"
        );
    }
    assert!(View::planar(&x, 7).is_err() && View::interleaved(&x, 0).is_err());
    assert!(View::strided(&x, [2, usize::MAX], [1, 2]).is_err());

    let mask: Vec<u8> = (0..SAMPLES).map(|t| u8::from(t != 2)).collect();
    assert_eq!(
        context.fit_weighted("jade", frames(&x), &mask)?.samples(),
        SAMPLES - 1
    );
    Ok(())
}

/// Reads each part into one buffer, as a file reader does. A missing part is a read error.
struct Parts<'a> {
    parts: &'a [Option<&'a [f64]>],
    next: usize,
    buffer: Vec<f64>,
}

impl Source for Parts<'_> {
    fn rewind(&mut self) -> io::Result<()> {
        self.next = 0;
        Ok(())
    }

    fn read(&mut self) -> io::Result<Option<Block<'_>>> {
        let Some(part) = self.parts.get(self.next) else {
            return Ok(None);
        };
        self.next += 1;
        self.buffer = part.ok_or(io::Error::other("cut short"))?.to_vec();
        let part = Segment::new(frames(&self.buffer));
        Ok(Some(Block {
            part,
            starts_segment: self.buffer.is_empty(),
        }))
    }
}

#[test]
fn a_source_gives_the_model_of_its_segments() -> Result<()> {
    let (x, mut context) = (mixture(), Context::new()?);
    let pipeline = "lagged | jade(tol=1e-12)";
    let segments = [&x[..300], &x[300..]].map(frames).map(Segment::new);
    let expected = Fit::new(&mut context, pipeline).segments(&segments)?;

    let parts = &[&x[..300], &[], &x[300..900], &x[900..]].map(Some);
    let mut source = Parts {
        parts,
        next: 0,
        buffer: Vec::new(),
    };
    let model = Fit::new(&mut context, pipeline).source(&mut source)?;
    assert_close(&unmixing(&model), &unmixing(&expected), 1e-6);

    let parts = [Some(&x[..]), None];
    let error = Fit::new(&mut context, "jade")
        .source(&mut Parts {
            parts: &parts,
            ..source
        })
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.source().unwrap().to_string()),
        (ErrorKind::Io, "cut short".into())
    );
    Ok(())
}

#[test]
fn steps_and_a_start_reach_the_fit() -> Result<()> {
    let (x, mut context) = (mixture(), Context::new()?);
    let rounded: Vec<f64> = x
        .chunks(3)
        .flat_map(|f| [f[0], f[1], 0.3 * f[0] + 0.4 * f[1]])
        .map(|v| (100.0 * v).round())
        .collect();
    let fit = Fit::new(&mut context, "jade").steps(&[1.0; 3][..]);
    assert_eq!(fit.segments(&[Segment::new(frames(&rounded))])?.rank(), 2);

    let start = context.fit("whiten(components=2)", frames(&x))?;
    let fit = Fit::new(&mut context, "jade").start(&start);
    assert_eq!(fit.segments(&[Segment::new(frames(&x))])?.components(), 2);
    Ok(())
}

#[test]
fn cancelling_or_panicking_leaves_the_context_usable() -> Result<()> {
    let (x, mut context) = (mixture(), Context::new()?);
    let all = [Segment::new(frames(&x))];
    let cancelled = Fit::new(&mut context, "jade")
        .progress(|_, _| ControlFlow::Break(()))
        .segments(&all);
    assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);

    let panicking = Fit::new(&mut context, "jade").progress(|_, _| panic::panic_any(7));
    let payload = panic::catch_unwind(panic::AssertUnwindSafe(|| panicking.segments(&all)));
    assert_eq!(payload.unwrap_err().downcast_ref(), Some(&7));
    assert_separates(&context.fit("jade", frames(&x))?);
    Ok(())
}

/// One of two threads that stand for ranks.
struct Rank<'a>(usize, &'a (Barrier, Mutex<[Vec<f64>; 2]>));

impl Rank<'_> {
    fn exchange(&self, values: Vec<f64>) -> [Vec<f64>; 2] {
        let (barrier, posted) = self.1;
        posted.lock().unwrap()[self.0] = values;
        barrier.wait();
        let both = posted.lock().unwrap().clone();
        barrier.wait();
        both
    }
}

impl Collective for Rank<'_> {
    fn rank(&self) -> usize {
        self.0
    }

    fn ranks(&self) -> usize {
        2
    }

    fn reduce(&mut self, values: &mut [f64]) -> io::Result<()> {
        let [first, second] = self.exchange(values.to_vec());
        values
            .iter_mut()
            .enumerate()
            .for_each(|(i, sum)| *sum = first[i] + second[i]);
        Ok(())
    }

    fn broadcast(&mut self, bytes: &mut [u8], root: usize) -> io::Result<()> {
        let both = self.exchange(bytes.iter().copied().map(f64::from).collect());
        bytes
            .iter_mut()
            .zip(&both[root])
            .for_each(|(byte, sent)| *byte = *sent as u8);
        Ok(())
    }
}

#[test]
fn two_ranks_get_the_model_of_one() -> Result<()> {
    let (x, link) = (mixture(), (Barrier::new(2), Mutex::default()));
    let fit = |rank, share| {
        Fit::new(&mut Context::new()?, "jade")
            .collective(&mut Rank(rank, &link))
            .segments(&[Segment::new(frames(share))])
    };
    let (first, second) = thread::scope(|scope| {
        let second = scope.spawn(|| fit(1, &x[3000..]));
        (fit(0, &x[..3000]), second.join().unwrap())
    });
    let expected = unmixing(&Context::new()?.fit("jade", frames(&x))?);
    assert_close(&unmixing(&first?), &expected, 1e-6);
    assert_close(&unmixing(&second?), &expected, 1e-6);
    Ok(())
}

#[test]
fn diagonalize_finds_the_common_eigenvectors() -> Result<()> {
    let matrices = [
        [2.0, 1.0, 1.0, 2.0],
        [9.0, 0.0, 0.0, 1.0],
        [0.0, -3.0, -3.0, 0.0],
    ];
    let views: Vec<_> = matrices
        .iter()
        .map(|m| View::planar(m, 2))
        .collect::<Result<_>>()?;
    let found = Context::new()?.diagonalize::<f64>("jade", &views, Some(&[1.0, 0.0, 1.0]))?;
    let squares: Vec<_> = found.matrix.into_vec().iter().map(|v| v * v).collect();
    assert!(found.converged);
    assert_close(&squares, &[0.5; 4], 1e-9);
    Ok(())
}

#[test]
fn a_stream_is_watched_from_another_thread() -> Result<()> {
    let (x, mut stream) = (mixture(), Stream::new::<f64>("aijo", 3)?);
    let monitor = stream.monitor().clone();
    stream.learn(frames(&x[..3000]))?;
    thread::scope(|scope| {
        let pusher = scope.spawn(|| {
            x[3000..]
                .chunks(300)
                .try_for_each(|block| stream.learn(frames(block)))
        });
        while !pusher.is_finished() {
            assert_eq!(monitor.model()?.components(), 3);
        }
        pusher.join().unwrap()
    })?;
    drop(stream);
    let model = monitor.model()?;
    assert_separates(&model);

    let mut resumed = Stream::from_model::<f64>("aijo", &model)?;
    let [mut pushed, mut expected] = [(); 2].map(|()| vec![0.0; x.len()]);
    resumed.monitor().freeze(true)?;
    resumed.push(frames(&x), ViewMut::planar(&mut pushed, 3)?)?;
    Context::new()?.transform(&model, frames(&x), ViewMut::planar(&mut expected, 3)?)?;
    assert_close(&pushed, &expected, 1e-8);
    Ok(())
}

#[cfg(feature = "ndarray")]
#[test]
fn ndarray_strides_may_be_negative() -> Result<()> {
    use ndarray::{s, Array1, Array2};

    let (x, mut context) = (
        Array2::from_shape_vec((SAMPLES, 3), mixture()).unwrap(),
        Context::new()?,
    );
    let model = context.fit_weighted(
        "jade",
        x.slice(s![..;-1, ..]).t(),
        &Array1::<f64>::ones(SAMPLES),
    )?;
    let mut sources = Array2::<f64>::zeros((3, SAMPLES));
    context.transform(&model, x.t(), sources.slice_mut(s![.., ..;-1]))?;
    let expected = Array2::from(model.unmixing::<f64>()?)
        .dot(&(&x.row(0) - Array1::from(model.mean::<f64>()?)));
    assert_separates(&model);
    assert_close(
        &sources.column(SAMPLES - 1).to_vec(),
        &expected.to_vec(),
        1e-12,
    );
    Ok(())
}
