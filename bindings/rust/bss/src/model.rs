use std::ffi::CString;
use std::path::Path;
use std::ptr;

use bss_sys as sys;

use crate::context::count;
use crate::text::{c_path, c_string, copied};
use crate::view::optional;
use crate::{Context, Float, Matrix, Result, View};

/// What a fit returns: `sources = unmixing * (x - mean)`, and a report. Threads may share it.
#[derive(Debug)]
pub struct Model {
    pub(crate) raw: *mut sys::bss_model,
}

// SAFETY: a model is tied to no thread or context.
unsafe impl Send for Model {}
// SAFETY: a model is immutable.
unsafe impl Sync for Model {}

/// A stage that ran.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageReport {
    /// Its name in a descriptor.
    pub name: String,
    /// How many iterations it took.
    pub iterations: usize,
    /// False if it reached its iteration limit.
    pub converged: bool,
    /// The value that it optimises, or NaN.
    pub criterion: f64,
}

type Getter = unsafe extern "C" fn(
    *mut sys::bss_context,
    *const sys::bss_model,
    *const sys::bss_buffer,
) -> sys::bss_status;

impl Model {
    /// Keeps the matrices as given. The defaults are a mean of zero and the pseudo-inverse.
    pub fn from_matrices<'a>(
        unmixing: impl Into<View<'a>>,
        mean: Option<View<'a>>,
        mixing: Option<View<'a>>,
    ) -> Result<Self> {
        let (context, unmixing) = (Context::new()?, unmixing.into().raw);
        // SAFETY: the views borrow their elements for the call.
        Self::made_by(&context, |model| unsafe {
            sys::bss_model_create(
                context.raw,
                optional(&mean),
                &unmixing,
                optional(&mixing),
                model,
            )
        })
    }

    /// A copy with a name for each channel.
    pub fn with_names(&self, names: &[impl AsRef<str>]) -> Result<Self> {
        let context = Context::new()?;
        let names: Vec<CString> = names
            .iter()
            .map(|name| c_string(name.as_ref()))
            .collect::<Result<_>>()?;
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: the names outlive the call, and the count is theirs.
        Self::made_by(&context, |model| unsafe {
            sys::bss_model_with_names(
                context.raw,
                self.raw,
                pointers.as_ptr(),
                count(names.len()),
                model,
            )
        })
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (context, path) = (Context::new()?, c_path(path.as_ref())?);
        // SAFETY: the path outlives the call.
        Self::made_by(&context, |model| unsafe {
            sys::bss_model_load(context.raw, path.as_ptr(), model)
        })
    }

    /// Writes a model file, which round-trips exactly. A failure leaves an older file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (context, path) = (Context::new()?, c_path(path.as_ref())?);
        // SAFETY: the path outlives the call.
        context.check(unsafe { sys::bss_model_save(context.raw, self.raw, path.as_ptr()) })
    }

    /// Reads the text of a model file.
    pub fn from_json(json: &str) -> Result<Self> {
        let context = Context::new()?;
        // SAFETY: the length is that of the text.
        Self::made_by(&context, |model| unsafe {
            sys::bss_model_from_json(context.raw, json.as_ptr().cast(), count(json.len()), model)
        })
    }

    /// The text of a model file.
    pub fn to_json(&self) -> Result<String> {
        let (context, mut json) = (Context::new()?, ptr::null());
        // SAFETY: on success, `json` is a string that lasts as long as the context.
        unsafe {
            context.check(sys::bss_model_to_json(context.raw, self.raw, &mut json))?;
            Ok(copied(json))
        }
    }

    /// Whether the matrices must be read as complex numbers.
    pub fn is_complex(&self) -> bool {
        self.get(sys::bss_model_type) == sys::BSS_C128
    }

    /// The number of inputs.
    pub fn channels(&self) -> usize {
        self.get(sys::bss_model_channels) as usize
    }

    /// The number of sources.
    pub fn components(&self) -> usize {
        self.get(sys::bss_model_components) as usize
    }

    /// A channel's name, if the model has names and such a channel.
    pub fn channel_name(&self, channel: usize) -> Option<String> {
        // SAFETY: the result is null, or a string that lives as long as the model.
        unsafe {
            let name = sys::bss_model_channel_name(self.raw, count(channel));
            (!name.is_null()).then(|| copied(name))
        }
    }

    /// The mean of each channel.
    pub fn mean<T: Float>(&self) -> Result<Vec<T>> {
        self.read(sys::bss_model_mean, 1, self.channels())
            .map(Matrix::into_vec)
    }

    /// Components by channels, with the whitening included.
    pub fn unmixing<T: Float>(&self) -> Result<Matrix<T>> {
        self.read(sys::bss_model_unmixing, self.components(), self.channels())
    }

    /// Channels by components.
    pub fn mixing<T: Float>(&self) -> Result<Matrix<T>> {
        self.read(sys::bss_model_mixing, self.channels(), self.components())
    }

    /// The resolved descriptor, which gives the same result when passed to a fit.
    pub fn pipeline(&self) -> String {
        // SAFETY: the string lives as long as the model.
        unsafe { copied(sys::bss_model_pipeline(self.raw)) }
    }

    /// The rank of the samples.
    pub fn rank(&self) -> usize {
        self.get(sys::bss_model_rank) as usize
    }

    /// How many samples of nonzero weight were fitted.
    pub fn samples(&self) -> usize {
        self.get(sys::bss_model_samples) as usize
    }

    /// Why the rank is low, what is too Gaussian to separate: a line each, counting from 1.
    pub fn notes(&self) -> String {
        // SAFETY: the string lives as long as the model.
        unsafe { copied(sys::bss_model_notes(self.raw)) }
    }

    /// The stages that ran.
    pub fn stages(&self) -> Vec<StageReport> {
        // SAFETY: the index is in range, and the name lives as long as the model.
        let report = |stage| unsafe {
            StageReport {
                name: copied(sys::bss_model_stage_name(self.raw, stage)),
                iterations: sys::bss_model_stage_iterations(self.raw, stage) as usize,
                converged: sys::bss_model_stage_converged(self.raw, stage) != 0,
                criterion: sys::bss_model_stage_criterion(self.raw, stage),
            }
        };
        (0..self.get(sys::bss_model_stages)).map(report).collect()
    }

    /// False if a stage reached its iteration limit. The model is then that stage's best.
    pub fn converged(&self) -> bool {
        self.stages().iter().all(|stage| stage.converged)
    }

    /// The excess kurtosis of each component.
    pub fn kurtosis(&self) -> Result<Vec<f64>> {
        self.per_component(sys::bss_model_kurtosis)
    }

    /// Each component's fraction of the channels' total variance.
    pub fn explained_variance(&self) -> Result<Vec<f64>> {
        self.per_component(sys::bss_model_explained_variance)
    }

    /// The predicted power of the other sources in each component, as a fraction of its own.
    pub fn interference(&self) -> Result<Vec<f64>> {
        self.per_component(sys::bss_model_interference)
    }

    /// The correlation of the sources: the identity after an orthogonal method.
    pub fn correlation<T: Float>(&self) -> Result<Matrix<T>> {
        self.read(
            sys::bss_model_correlation,
            self.components(),
            self.components(),
        )
    }

    /// Takes over the model that `make`, a call of the library on `context`, stores.
    pub(crate) fn made_by(
        context: &Context,
        make: impl FnOnce(*mut *mut sys::bss_model) -> sys::bss_status,
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        context.check(make(&mut raw)).map(|()| Self { raw })
    }

    fn get(&self, getter: unsafe extern "C" fn(*const sys::bss_model) -> i64) -> i64 {
        // SAFETY: the model is live.
        unsafe { getter(self.raw) }
    }

    fn read<T: Float>(&self, getter: Getter, rows: usize, cols: usize) -> Result<Matrix<T>> {
        let (context, mut matrix) = (Context::new()?, Matrix::zeros(rows, cols));
        // SAFETY: the buffer borrows the matrix for the call.
        context.check(unsafe { getter(context.raw, self.raw, &matrix.view_mut().raw) })?;
        Ok(matrix)
    }

    fn per_component(&self, getter: Getter) -> Result<Vec<f64>> {
        self.read(getter, 1, self.components())
            .map(Matrix::into_vec)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the model.
        unsafe { sys::bss_model_destroy(self.raw) }
    }
}
