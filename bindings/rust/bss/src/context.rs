use std::ptr;

use bss_sys as sys;

use crate::text::{c_string, copied};
use crate::view::optional;
use crate::{Error, Fit, Float, Matrix, Model, Result, Segment, View, ViewMut};

/// Owns the worker threads and the settings. Reuse it: its threads start once.
#[derive(Debug)]
pub struct Context {
    pub(crate) raw: *mut sys::bss_context,
}

// SAFETY: a context may be used by any one thread at a time.
unsafe impl Send for Context {}
// SAFETY: every public method takes `&mut self`.
unsafe impl Sync for Context {}

/// The result of [`Context::diagonalize`].
#[derive(Clone, Debug)]
pub struct Diagonalization<T> {
    /// The diagonaliser, with rows of unit length.
    pub matrix: Matrix<T>,
    /// False if the solver reached its iteration limit.
    pub converged: bool,
}

/// Sizes past `i64::MAX` are past every limit of the library too.
pub(crate) fn count(value: usize) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}

impl Context {
    /// A context that uses every core, and up to half of the memory available.
    pub fn new() -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: `raw` is a place for the result.
        match unsafe { sys::bss_context_create(&mut raw) } {
            sys::BSS_OK => Ok(Self { raw }),
            status => Err(Error::new(status, "no memory for a libbss context")),
        }
    }

    /// 0 is every core that the process is allowed. Results do not depend on it.
    pub fn set_threads(&mut self, threads: usize) -> Result<()> {
        // SAFETY: the context is live.
        self.check(unsafe { sys::bss_context_set_threads(self.raw, count(threads)) })
    }

    /// The bytes that a fit may allocate. 0 is half of the memory available.
    pub fn set_memory(&mut self, bytes: usize) -> Result<()> {
        // SAFETY: the context is live.
        self.check(unsafe { sys::bss_context_set_memory(self.raw, count(bytes)) })
    }

    /// Separates `x`. `pipeline` is a descriptor such as `"jade | oforia"`, or `"auto"`.
    ///
    /// A stage that reaches its iteration limit is no error: see [`Model::converged`].
    /// [`Fit`] has the other ways to fit.
    pub fn fit<'a>(&mut self, pipeline: &str, x: impl Into<View<'a>>) -> Result<Model> {
        Fit::new(self, pipeline).segments(&[Segment::new(x)])
    }

    /// As [`fit`](Self::fit), with a weight of 0 or more for each sample.
    pub fn fit_weighted<'a>(
        &mut self,
        pipeline: &str,
        x: impl Into<View<'a>>,
        weights: impl Into<View<'a>>,
    ) -> Result<Model> {
        Fit::new(self, pipeline).segments(&[Segment::new(x).weighted(weights)])
    }

    /// `sources = unmixing * (x - mean)`
    pub fn transform<'a>(
        &mut self,
        model: &Model,
        x: impl Into<View<'a>>,
        sources: impl Into<ViewMut<'a>>,
    ) -> Result<()> {
        let (x, sources) = (x.into().raw, sources.into().raw);
        // SAFETY: the views borrow their elements for the call.
        self.check(unsafe { sys::bss_transform(self.raw, model.raw, &x, &sources) })
    }

    /// `x = mixing * sources + mean`
    pub fn inverse_transform<'a>(
        &mut self,
        model: &Model,
        sources: impl Into<View<'a>>,
        x: impl Into<ViewMut<'a>>,
    ) -> Result<()> {
        let (sources, x) = (sources.into().raw, x.into().raw);
        // SAFETY: the views borrow their elements for the call.
        self.check(unsafe { sys::bss_inverse_transform(self.raw, model.raw, &sources, &x) })
    }

    /// `x` without the given components, counted from 0. What whitening dropped is kept.
    pub fn remove<'a>(
        &mut self,
        model: &Model,
        x: impl Into<View<'a>>,
        components: &[usize],
        cleaned: impl Into<ViewMut<'a>>,
    ) -> Result<()> {
        let (x, cleaned) = (x.into().raw, cleaned.into().raw);
        let indices: Vec<i64> = components.iter().copied().map(count).collect();
        // SAFETY: the views borrow their elements for the call, and the length is that of `indices`.
        self.check(unsafe {
            sys::bss_remove(
                self.raw,
                model.raw,
                &x,
                indices.as_ptr(),
                count(indices.len()),
                &cleaned,
            )
        })
    }

    /// Finds the V that makes every V M Vᴴ most nearly diagonal, for symmetric or Hermitian M.
    ///
    /// `solver` is `"jade"`, for a unitary V, or `"acdc"`, with any options.
    pub fn diagonalize<T: Float>(
        &mut self,
        solver: &str,
        matrices: &[View<'_>],
        weights: Option<&[f64]>,
    ) -> Result<Diagonalization<T>> {
        let solver = c_string(solver)?;
        let size = matrices
            .first()
            .map_or(0, |first| first.rows().min(first.cols()));
        let mut matrix = Matrix::zeros(size, size);
        let matrices: Vec<_> = matrices.iter().map(|view| view.raw).collect();
        // SAFETY: the views borrow their elements for the call, and the count is that of `matrices`.
        let status = unsafe {
            sys::bss_diagonalize(
                self.raw,
                solver.as_ptr(),
                matrices.as_ptr(),
                optional(&weights.map(View::from)),
                count(matrices.len()),
                &matrix.view_mut().raw,
            )
        };
        self.check(status)?;
        Ok(Diagonalization {
            matrix,
            converged: status == sys::BSS_OK,
        })
    }

    pub(crate) fn check(&self, status: sys::bss_status) -> Result<()> {
        if status >= sys::BSS_OK {
            return Ok(());
        }
        // SAFETY: the message lasts until the context's next call.
        Err(Error::new(status, unsafe {
            copied(sys::bss_context_error(self.raw))
        }))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the context.
        unsafe { sys::bss_context_destroy(self.raw) }
    }
}
