//! Borrowed matrices of any element type and layout.

use std::marker::PhantomData;

use bss_sys as sys;

use crate::{Complex32, Complex64, Error, Result};

mod sealed {
    pub trait Sealed {
        const TYPE: i64;
    }
}

/// A type that the library reads: `f64`, `f32`, their complex forms, `i16`, `i32` and `u8`.
pub trait Element: sealed::Sealed + Copy + Default + Send + Sync {}

/// A type that the library writes: `f64`, `f32` and their complex forms.
pub trait Float: Element {}

macro_rules! elements {
    ($($element:ty => $code:ident),*) => {$(
        impl sealed::Sealed for $element {
            const TYPE: i64 = sys::$code;
        }
        impl Element for $element {}
    )*};
}

elements!(f64 => BSS_F64, f32 => BSS_F32, Complex64 => BSS_C128, Complex32 => BSS_C64);
elements!(i16 => BSS_I16, i32 => BSS_I32, u8 => BSS_U8);

impl Float for f64 {}
impl Float for f32 {}
impl Float for Complex64 {}
impl Float for Complex32 {}

/// A matrix that the library reads in place. Signals have one row per channel.
///
/// A slice converts into a view of one row, which is what a vector argument takes.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) raw: sys::bss_view,
    borrowed: PhantomData<&'a [u8]>,
}

/// A matrix that the library writes in place.
#[derive(Debug)]
pub struct ViewMut<'a> {
    pub(crate) raw: sys::bss_buffer,
    borrowed: PhantomData<&'a mut [u8]>,
}

// SAFETY: it is a shared borrow of plain numbers.
unsafe impl Send for View<'_> {}
// SAFETY: as above.
unsafe impl Sync for View<'_> {}
// SAFETY: it is an exclusive borrow of plain numbers.
unsafe impl Send for ViewMut<'_> {}
// SAFETY: a shared reference to it gives no access to them.
unsafe impl Sync for ViewMut<'_> {}

/// Rows and columns, then their strides in elements.
pub(crate) type Layout = ([usize; 2], [isize; 2]);

fn columns(length: usize, rows: usize) -> Result<usize> {
    match length.checked_div(rows) {
        Some(columns) if columns * rows == length && rows <= isize::MAX as usize => Ok(columns),
        _ => Err(Error::argument(format!(
            "{length} elements do not make {rows} equal rows"
        ))),
    }
}

fn planar(length: usize, rows: usize) -> Result<Layout> {
    columns(length, rows).map(|cols| ([rows, cols], [cols as isize, 1]))
}

fn interleaved(length: usize, rows: usize) -> Result<Layout> {
    columns(length, rows).map(|cols| ([rows, cols], [1, rows as isize]))
}

impl<'a> View<'a> {
    /// One row after another, as in `x[channel][sample]`.
    pub fn planar<T: Element>(data: &'a [T], rows: usize) -> Result<Self> {
        // SAFETY: the layout covers exactly the slice.
        planar(data.len(), rows).map(|layout| unsafe { Self::from_raw(data.as_ptr(), layout) })
    }

    /// One column after another, as in `x[sample][channel]`.
    pub fn interleaved<T: Element>(data: &'a [T], rows: usize) -> Result<Self> {
        // SAFETY: the layout covers exactly the slice.
        interleaved(data.len(), rows).map(|layout| unsafe { Self::from_raw(data.as_ptr(), layout) })
    }

    /// Element `(i, j)` is `data[i * strides[0] + j * strides[1]]`.
    ///
    /// ```
    /// // The last two of three interleaved channels.
    /// let frames = [0, 10, 20, 1, 11, 21];
    /// assert!(bss::View::strided(&frames[1..], [2, 2], [1, 3]).is_ok());
    /// assert!(bss::View::strided(&frames[1..], [2, 3], [1, 3]).is_err());
    /// ```
    pub fn strided<T: Element>(
        data: &'a [T],
        shape: [usize; 2],
        strides: [usize; 2],
    ) -> Result<Self> {
        let reach = |axis: usize| shape[axis].saturating_sub(1).saturating_mul(strides[axis]);
        let inside = shape.contains(&0) || reach(0).saturating_add(reach(1)) < data.len();
        if !inside
            || shape
                .iter()
                .chain(&strides)
                .any(|&n| n > isize::MAX as usize)
        {
            return Err(Error::argument(format!(
                "shape {shape:?} with strides {strides:?} reaches past {} elements",
                data.len()
            )));
        }
        // SAFETY: the last element lies inside the slice.
        Ok(unsafe { Self::from_raw(data.as_ptr(), (shape, strides.map(|n| n as isize))) })
    }

    /// The number of channels, for signals.
    pub fn rows(&self) -> usize {
        self.raw.rows as usize
    }

    /// The number of samples, for signals.
    pub fn cols(&self) -> usize {
        self.raw.cols as usize
    }

    /// # Safety
    /// Every element of the layout can be read, and does not change, for `'a`.
    pub(crate) unsafe fn from_raw<T: Element>(data: *const T, (shape, strides): Layout) -> Self {
        let raw = sys::bss_view {
            data: data.cast(),
            type_: T::TYPE,
            rows: shape[0] as i64,
            cols: shape[1] as i64,
            row_stride: strides[0] as i64,
            col_stride: strides[1] as i64,
        };
        Self {
            raw,
            borrowed: PhantomData,
        }
    }
}

impl<'a> ViewMut<'a> {
    /// One row after another, as in `y[component][sample]`.
    pub fn planar<T: Float>(data: &'a mut [T], rows: usize) -> Result<Self> {
        let layout = planar(data.len(), rows)?;
        // SAFETY: the layout covers exactly the slice.
        Ok(unsafe { Self::from_raw(data.as_mut_ptr(), layout) })
    }

    /// One column after another, as in `y[sample][component]`.
    pub fn interleaved<T: Float>(data: &'a mut [T], rows: usize) -> Result<Self> {
        let layout = interleaved(data.len(), rows)?;
        // SAFETY: the layout covers exactly the slice.
        Ok(unsafe { Self::from_raw(data.as_mut_ptr(), layout) })
    }

    /// # Safety
    /// The elements of the layout are distinct, and nothing else uses them for `'a`.
    pub(crate) unsafe fn from_raw<T: Float>(data: *mut T, layout: Layout) -> Self {
        // SAFETY: the caller's promise covers reading.
        let view = unsafe { View::from_raw(data, layout) };
        let sys::bss_view {
            type_,
            rows,
            cols,
            row_stride,
            col_stride,
            ..
        } = view.raw;
        let raw = sys::bss_buffer {
            data: data.cast(),
            type_,
            rows,
            cols,
            row_stride,
            col_stride,
        };
        Self {
            raw,
            borrowed: PhantomData,
        }
    }
}

impl<'a, T: Element> From<&'a [T]> for View<'a> {
    fn from(vector: &'a [T]) -> Self {
        // SAFETY: the layout covers exactly the slice.
        unsafe {
            Self::from_raw(
                vector.as_ptr(),
                ([1, vector.len()], [vector.len() as isize, 1]),
            )
        }
    }
}

impl<'a, T: Element> From<&'a Vec<T>> for View<'a> {
    fn from(vector: &'a Vec<T>) -> Self {
        vector.as_slice().into()
    }
}

/// The pointer for an argument that may be absent.
pub(crate) fn optional(view: &Option<View<'_>>) -> *const sys::bss_view {
    view.as_ref().map_or(std::ptr::null(), |view| &view.raw)
}
