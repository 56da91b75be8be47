use std::ffi::{c_char, c_void};
use std::ops::ControlFlow;
use std::{panic, ptr};

use bss_sys as sys;

use crate::callbacks::{self, Callbacks};
use crate::context::count;
use crate::text::c_string;
use crate::view::optional;
use crate::{Collective, Context, Model, Result, Source, View};

/// Consecutive samples, with their weights. Lags and filters stay inside a segment.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    pub(crate) samples: View<'a>,
    weights: Option<View<'a>>,
}

impl<'a> Segment<'a> {
    /// Samples of weight 1.
    pub fn new(samples: impl Into<View<'a>>) -> Self {
        Self {
            samples: samples.into(),
            weights: None,
        }
    }

    /// Gives each sample a weight of 0 or more. One of weight 0 may hold anything.
    pub fn weighted(self, weights: impl Into<View<'a>>) -> Self {
        Self {
            weights: Some(weights.into()),
            ..self
        }
    }

    pub(crate) fn raw_weights(&self) -> sys::bss_view {
        let all_ones = sys::bss_view {
            data: ptr::null(),
            ..self.samples.raw
        };
        self.weights.map_or(all_ones, |weights| weights.raw)
    }
}

/// The next samples of a [`Source`].
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The samples and their weights.
    pub part: Segment<'a>,
    /// True if they do not follow the last block's in time.
    pub starts_segment: bool,
}

/// A fit with its options. It ends in [`segments`](Self::segments) or [`source`](Self::source).
///
/// ```
/// use std::ops::ControlFlow;
/// use bss::{Context, Fit, Segment, View};
///
/// let x: Vec<f64> = (0..8000).map(|i| (i * i % 101) as f64).collect();
/// let (first, second) = x.split_at(3000);
/// let epochs = [View::interleaved(first, 2)?, View::interleaved(second, 2)?].map(Segment::new);
///
/// let model = Fit::new(&mut Context::new()?, "jade")
///     .progress(|stage, fraction| {
///         eprintln!("{stage}: {:.0}%", 100.0 * fraction);
///         ControlFlow::Continue(())
///     })
///     .segments(&epochs)?;
/// assert_eq!(model.samples(), 4000);
/// # Ok::<(), bss::Error>(())
/// ```
#[must_use]
pub struct Fit<'a> {
    context: &'a mut Context,
    pipeline: &'a str,
    steps: Option<View<'a>>,
    start: Option<&'a Model>,
    callbacks: Callbacks<'a>,
}

/// The arguments that both of the library's general fits take.
struct Common {
    context: *mut sys::bss_context,
    pipeline: *const c_char,
    user: *mut c_void,
    steps: *const sys::bss_view,
    start: *const sys::bss_model,
    model: *mut *mut sys::bss_model,
}

impl<'a> Fit<'a> {
    /// `pipeline` is a descriptor such as `"jade | oforia"`, or `"auto"`.
    pub fn new(context: &'a mut Context, pipeline: &'a str) -> Self {
        Self {
            context,
            pipeline,
            steps: None,
            start: None,
            callbacks: Callbacks::default(),
        }
    }

    /// The quantisation step of each channel (0 for none), for finding the rank.
    pub fn steps(mut self, steps: impl Into<View<'a>>) -> Self {
        self.steps = Some(steps.into());
        self
    }

    /// The pipeline continues from this model's unmixing matrix.
    pub fn start(mut self, model: &'a Model) -> Self {
        self.start = Some(model);
        self
    }

    /// Runs on the calling thread with a stage's name and the part done. `Break` cancels the fit.
    pub fn progress(mut self, progress: impl FnMut(&str, f64) -> ControlFlow<()> + 'a) -> Self {
        self.callbacks.progress = Some(Box::new(progress));
        self
    }

    /// Makes the fit collective: every rank runs it, on its share of the samples.
    pub fn collective(mut self, collective: &'a mut dyn Collective) -> Self {
        self.callbacks.collective = Some(collective);
        self
    }

    /// Fits segments of one element type and channel count as one data set.
    pub fn segments(self, segments: &[Segment<'_>]) -> Result<Model> {
        let samples: Vec<_> = segments.iter().map(|segment| segment.samples.raw).collect();
        let weights: Vec<_> = segments.iter().map(Segment::raw_weights).collect();
        let (samples, weights, length) =
            (samples.as_ptr(), weights.as_ptr(), count(segments.len()));
        // SAFETY: both arrays have `length` views, which borrow their elements for the call.
        self.run(|c| unsafe {
            sys::bss_fit_segments(
                c.context, c.pipeline, samples, weights, length, c.steps, c.start, c.model,
            )
        })
    }

    /// Fits samples that the library pulls from `source`, on the calling thread.
    pub fn source(mut self, source: &'a mut dyn Source) -> Result<Model> {
        self.callbacks.source = Some(source);
        let read: sys::bss_read_fn = Some(callbacks::read);
        let rewind: sys::bss_rewind_fn = Some(callbacks::rewind);
        // SAFETY: `user` points to the callbacks, which hold the source.
        self.run(|c| unsafe {
            sys::bss_fit_source(
                c.context, c.pipeline, read, rewind, c.user, c.steps, c.start, c.model,
            )
        })
    }

    fn run(mut self, fit: impl FnOnce(Common) -> sys::bss_status) -> Result<Model> {
        let pipeline = c_string(self.pipeline)?;
        let context = self.context.raw;
        let progress = self
            .callbacks
            .progress
            .as_ref()
            .map(|_| callbacks::progress as _);
        let place = self
            .callbacks
            .collective
            .as_ref()
            .map(|it| (count(it.rank()), count(it.ranks())));
        let user = ptr::from_mut(&mut self.callbacks).cast();

        // SAFETY: the callbacks stay in place until they are removed below, and nothing between
        // returns early or unwinds while they are installed.
        let result = unsafe {
            if let Some((rank, ranks)) = place {
                let (reduce, broadcast) = (callbacks::reduce, callbacks::broadcast);
                self.context.check(sys::bss_context_set_collective(
                    context,
                    rank,
                    ranks,
                    Some(reduce),
                    Some(broadcast),
                    user,
                ))?;
            }
            sys::bss_context_set_progress(context, progress, user);
            let result = Model::made_by(self.context, |model| {
                let start = self.start.map_or(ptr::null(), |start| start.raw);
                fit(Common {
                    context,
                    pipeline: pipeline.as_ptr(),
                    user,
                    steps: optional(&self.steps),
                    start,
                    model,
                })
            });
            sys::bss_context_set_progress(context, None, ptr::null_mut());
            sys::bss_context_set_collective(context, 0, 1, None, None, ptr::null_mut());
            result
        };
        if let Some(payload) = self.callbacks.panic {
            panic::resume_unwind(payload);
        }
        result.map_err(|error| error.caused_by(self.callbacks.error))
    }
}
