//! Rust callbacks under a C call. An error or a panic in one stops the call and comes out after it.

use std::any::Any;
use std::ffi::{c_char, c_void, CStr};
use std::ops::ControlFlow;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::{io, slice};

use bss_sys as sys;

use crate::Block;

/// Samples that need not fit in memory. The library reads them several times.
pub trait Source {
    /// Comes before every reading. Each must give the same samples.
    fn rewind(&mut self) -> io::Result<()>;

    /// The next samples, or `None` at the end.
    fn read(&mut self) -> io::Result<Option<Block<'_>>>;
}

/// One rank of a collective fit, in which each passes its share and all get the same model.
pub trait Collective {
    /// This rank, counted from 0.
    fn rank(&self) -> usize;

    /// How many ranks there are.
    fn ranks(&self) -> usize;

    /// Replaces the values on every rank by their sum over the ranks.
    fn reduce(&mut self, values: &mut [f64]) -> io::Result<()>;

    /// Replaces the bytes by those of rank `root`.
    fn broadcast(&mut self, bytes: &mut [u8], root: usize) -> io::Result<()>;
}

pub(crate) type Progress<'a> = Box<dyn FnMut(&str, f64) -> ControlFlow<()> + 'a>;

/// What the library's `user` pointer points to during a fit.
#[derive(Default)]
pub(crate) struct Callbacks<'a> {
    pub progress: Option<Progress<'a>>,
    pub collective: Option<&'a mut dyn Collective>,
    pub source: Option<&'a mut dyn Source>,
    pub error: Option<io::Error>,
    pub panic: Option<Box<dyn Any + Send>>,
}

/// Runs `body`, and gives the library 0 for success.
///
/// # Safety
/// Here and in the callbacks below, `user` points to `Callbacks` that nothing else is using, and
/// the other arguments are as `<bss/bss.h>` describes them.
unsafe fn guarded(user: *mut c_void, body: impl FnOnce(&mut Callbacks) -> io::Result<()>) -> i32 {
    // SAFETY: the caller's promise.
    let callbacks = unsafe { &mut *user.cast::<Callbacks>() };
    match catch_unwind(AssertUnwindSafe(|| body(callbacks))) {
        Ok(Ok(())) => return 0,
        Ok(Err(error)) => drop(callbacks.error.get_or_insert(error)),
        Err(panic) => drop(callbacks.panic.get_or_insert(panic)),
    }
    1
}

/// The library calls only the callbacks that were installed.
fn installed<T>(callback: &mut Option<T>) -> &mut T {
    callback.as_mut().expect("the callback is installed")
}

/// # Safety
/// Unless `count` is 0, `data` points to that many values, which nothing else uses for `'a`.
unsafe fn lent<'a, T>(data: *mut T, count: i64) -> &'a mut [T] {
    match count {
        0 => &mut [],
        // SAFETY: the caller's promise.
        _ => unsafe { slice::from_raw_parts_mut(data, count as usize) },
    }
}

pub(crate) unsafe extern "C" fn progress(
    user: *mut c_void,
    stage: *const c_char,
    fraction: f64,
) -> i32 {
    let mut flow = ControlFlow::Break(());
    // SAFETY: see `guarded`.
    unsafe {
        guarded(user, |callbacks| {
            flow = installed(&mut callbacks.progress)(
                &CStr::from_ptr(stage).to_string_lossy(),
                fraction,
            );
            Ok(())
        })
    };
    flow.is_break().into()
}

pub(crate) unsafe extern "C" fn reduce(user: *mut c_void, values: *mut f64, count: i64) -> i32 {
    // SAFETY: see `guarded`.
    unsafe {
        guarded(user, |callbacks| {
            installed(&mut callbacks.collective).reduce(lent(values, count))
        })
    }
}

pub(crate) unsafe extern "C" fn broadcast(
    user: *mut c_void,
    bytes: *mut c_void,
    count: i64,
    root: i64,
) -> i32 {
    // SAFETY: see `guarded`.
    unsafe {
        guarded(user, |callbacks| {
            installed(&mut callbacks.collective).broadcast(lent(bytes.cast(), count), root as usize)
        })
    }
}

pub(crate) unsafe extern "C" fn rewind(user: *mut c_void) -> i32 {
    // SAFETY: see `guarded`.
    unsafe { guarded(user, |callbacks| installed(&mut callbacks.source).rewind()) }
}

pub(crate) unsafe extern "C" fn read(user: *mut c_void, target: *mut sys::bss_block) -> i32 {
    // SAFETY: see `guarded`. The block borrows from the source, which is not touched again until
    // the library has finished with it.
    unsafe {
        guarded(user, |callbacks| {
            let target = &mut *target;
            while let Some(block) = installed(&mut callbacks.source).read()? {
                target.starts_segment |= i64::from(block.starts_segment);
                // The library would take an empty block for the end.
                if block.part.samples.cols() > 0 {
                    target.samples = block.part.samples.raw;
                    target.weights = block.part.raw_weights();
                    break;
                }
            }
            Ok(())
        })
    }
}
