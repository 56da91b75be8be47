use std::ops::Index;

use crate::{Float, View, ViewMut};

/// A small matrix that the library returns, stored row after row and indexed by `(row, column)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T> {
    values: Vec<T>,
    rows: usize,
    cols: usize,
}

impl<T: Float> Matrix<T> {
    pub(crate) fn zeros(rows: usize, cols: usize) -> Self {
        Self {
            values: vec![T::default(); rows.saturating_mul(cols)],
            rows,
            cols,
        }
    }

    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        let layout = self.layout();
        // SAFETY: the layout covers exactly the values.
        unsafe { ViewMut::from_raw(self.values.as_mut_ptr(), layout) }
    }

    fn layout(&self) -> crate::view::Layout {
        ([self.rows, self.cols], [self.cols as isize, 1])
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// One row. Panics if there is no such row.
    pub fn row(&self, row: usize) -> &[T] {
        assert!(row < self.rows, "row {row} of a matrix with {}", self.rows);
        &self.values[row * self.cols..][..self.cols]
    }

    /// The elements, row after row.
    pub fn into_vec(self) -> Vec<T> {
        self.values
    }
}

impl<T: Float> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    fn index(&self, (row, col): (usize, usize)) -> &T {
        &self.row(row)[col]
    }
}

impl<'a, T: Float> From<&'a Matrix<T>> for View<'a> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        // SAFETY: the layout covers exactly the values.
        unsafe { View::from_raw(matrix.values.as_ptr(), matrix.layout()) }
    }
}
