//! Conversions for `ndarray`. Any strides will do, so `x.t()` serves for one row per sample.

use ndarray::{
    Array2, ArrayBase, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Data, DataMut, Ix1, Ix2,
};

use crate::{Element, Float, Matrix, View, ViewMut};

impl<'a, T: Element> From<ArrayView2<'a, T>> for View<'a> {
    fn from(array: ArrayView2<'a, T>) -> Self {
        let layout = (array.dim().into(), [array.strides()[0], array.strides()[1]]);
        // SAFETY: the array borrows these elements for 'a.
        unsafe { View::from_raw(array.as_ptr(), layout) }
    }
}

impl<'a, T: Float> From<ArrayViewMut2<'a, T>> for ViewMut<'a> {
    fn from(mut array: ArrayViewMut2<'a, T>) -> Self {
        let layout = (array.dim().into(), [array.strides()[0], array.strides()[1]]);
        // SAFETY: the array borrows these distinct elements exclusively for 'a.
        unsafe { ViewMut::from_raw(array.as_mut_ptr(), layout) }
    }
}

impl<'a, T: Element> From<ArrayView1<'a, T>> for View<'a> {
    fn from(vector: ArrayView1<'a, T>) -> Self {
        vector.insert_axis(Axis(0)).into()
    }
}

impl<'a, T: Element + 'a, S: Data<Elem = T>> From<&'a ArrayBase<S, Ix1>> for View<'a> {
    fn from(vector: &'a ArrayBase<S, Ix1>) -> Self {
        vector.view().into()
    }
}

/// ```
/// use ndarray::Array2;
///
/// let x = Array2::from_shape_fn((4000, 2), |(t, channel)| {
///     (t as f64 * 0.05).sin() + channel as f64 * (t % 37) as f64 / 37.0
/// });
/// let mut context = bss::Context::new()?;
/// let model = context.fit("jade", x.t())?;
/// let mut sources = Array2::<f64>::zeros((2, 4000));
/// context.transform(&model, x.t(), &mut sources)?;
/// assert!((sources.row(0).std(0.0) - 1.0).abs() < 1e-9);
/// # Ok::<(), bss::Error>(())
/// ```
impl<'a, T: Element + 'a, S: Data<Elem = T>> From<&'a ArrayBase<S, Ix2>> for View<'a> {
    fn from(array: &'a ArrayBase<S, Ix2>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Float + 'a, S: DataMut<Elem = T>> From<&'a mut ArrayBase<S, Ix2>> for ViewMut<'a> {
    fn from(array: &'a mut ArrayBase<S, Ix2>) -> Self {
        array.view_mut().into()
    }
}

impl<T: Float> From<Matrix<T>> for Array2<T> {
    fn from(matrix: Matrix<T>) -> Self {
        let shape = (matrix.rows(), matrix.cols());
        Array2::from_shape_vec(shape, matrix.into_vec()).expect("a matrix fills its shape")
    }
}
