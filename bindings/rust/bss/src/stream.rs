use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use bss_sys as sys;

use crate::context::count;
use crate::text::c_string;
use crate::{Context, Element, Model, Result, View, ViewMut};

#[derive(Debug)]
struct Shared(*mut sys::bss_stream);

// SAFETY: a stream is tied to no thread.
unsafe impl Send for Shared {}
// SAFETY: any thread may freeze it or take its model, and only the one `Stream` pushes.
unsafe impl Sync for Shared {}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: this was the last reference.
        unsafe { sys::bss_stream_destroy(self.0) }
    }
}

/// Separates samples as they arrive. A successful push allocates nothing and takes no lock.
///
/// ```
/// use bss::{Stream, View, ViewMut};
///
/// let x: Vec<f32> = (0..8192).map(|i| (i * i % 101) as f32).collect();
/// let mut stream = Stream::new::<f32>("aijo", 2)?;
/// let mut sources = [0.0f32; 2 * 64];
/// for block in x.chunks(2 * 64) {
///     stream.push(View::interleaved(block, 2)?, ViewMut::interleaved(&mut sources, 2)?)?;
/// }
/// assert_eq!(stream.monitor().model()?.components(), 2);
/// # Ok::<(), bss::Error>(())
/// ```
#[derive(Debug)]
pub struct Stream {
    context: Context,
    monitor: Monitor,
}

/// Takes a stream's model or freezes it, from any thread, while another pushes.
#[derive(Clone, Debug)]
pub struct Monitor(Arc<Shared>);

impl Stream {
    /// A stream of `T`. `pipeline` ends in a streaming stage; "" is `aijo`, or `easi` if complex.
    pub fn new<T: Element>(pipeline: &str, channels: usize) -> Result<Self> {
        // SAFETY: `create` gives valid arguments.
        Self::create(pipeline, |context, pipeline, stream| unsafe {
            sys::bss_stream_create(context, pipeline, T::TYPE, count(channels), stream)
        })
    }

    /// A stream that starts from a model, with its channels, its outputs and their order.
    pub fn from_model<T: Element>(pipeline: &str, start: &Model) -> Result<Self> {
        // SAFETY: `create` gives valid arguments, and the stream keeps no pointer to the model.
        Self::create(pipeline, |context, pipeline, stream| unsafe {
            sys::bss_stream_create_from(context, pipeline, T::TYPE, start.raw, stream)
        })
    }

    /// Fixed at creation. Outputs beyond the current rank are zero.
    pub fn components(&self) -> usize {
        // SAFETY: the stream is live.
        unsafe { sys::bss_stream_components(self.monitor.raw()) as usize }
    }

    /// Learns from a block of any length, and writes its sources.
    pub fn push<'a>(
        &mut self,
        x: impl Into<View<'a>>,
        sources: impl Into<ViewMut<'a>>,
    ) -> Result<()> {
        self.feed(x.into(), Some(sources.into()))
    }

    /// As [`push`](Self::push), without computing the sources.
    pub fn learn<'a>(&mut self, x: impl Into<View<'a>>) -> Result<()> {
        self.feed(x.into(), None)
    }

    /// Gives the model and freezes the stream. Clone it to do so from another thread.
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    fn create(
        pipeline: &str,
        make: impl FnOnce(
            *mut sys::bss_context,
            *const c_char,
            *mut *mut sys::bss_stream,
        ) -> sys::bss_status,
    ) -> Result<Self> {
        let (context, pipeline, mut raw) = (Context::new()?, c_string(pipeline)?, ptr::null_mut());
        context.check(make(context.raw, pipeline.as_ptr(), &mut raw))?;
        Ok(Self {
            context,
            monitor: Monitor(Arc::new(Shared(raw))),
        })
    }

    fn feed(&mut self, x: View<'_>, sources: Option<ViewMut<'_>>) -> Result<()> {
        let sources = sources.as_ref().map_or(ptr::null(), |sources| &sources.raw);
        // SAFETY: `&mut self` makes this the only push, and the views borrow their elements.
        self.context.check(unsafe {
            sys::bss_stream_push(self.context.raw, self.monitor.raw(), &x.raw, sources)
        })
    }
}

impl Monitor {
    /// The current model, in the order and with the signs of the stream's outputs.
    pub fn model(&self) -> Result<Model> {
        let context = Context::new()?;
        // SAFETY: the stream is live, and the context is this call's own.
        Model::made_by(&context, |model| unsafe {
            sys::bss_stream_model(context.raw, self.raw(), model)
        })
    }

    /// While frozen, pushes apply the current model and learn nothing.
    pub fn freeze(&self, frozen: bool) -> Result<()> {
        let context = Context::new()?;
        // SAFETY: the stream is live, and the context is this call's own.
        context.check(unsafe { sys::bss_stream_freeze(context.raw, self.raw(), frozen.into()) })
    }

    fn raw(&self) -> *mut sys::bss_stream {
        self.0 .0
    }
}
