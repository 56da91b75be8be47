//! Blind source separation: a safe interface to libbss.
//!
//! Every method yields `sources = unmixing * (x - mean)`, with sources of unit variance. Signals
//! have one row per channel and one column per sample, and are read in place through a [`View`].
//!
//! ```
//! use bss::{Context, View, ViewMut};
//!
//! // Two channels, each a mixture of a sine and a sawtooth.
//! let x: Vec<f64> = (0..5000)
//!     .map(|t| ((t as f64 * 0.05).sin(), (t % 37) as f64 / 37.0))
//!     .flat_map(|(sine, saw)| [sine + 2.0 * saw, sine - saw])
//!     .collect();
//! let x = View::interleaved(&x, 2)?;
//!
//! let mut context = Context::new()?;
//! let model = context.fit("auto", x)?;
//! let mut sources = vec![0.0; 2 * 5000];
//! context.transform(&model, x, ViewMut::planar(&mut sources, 2)?)?;
//!
//! let mixing = model.mixing::<f64>()?;
//! assert!((mixing[(0, 0)] / mixing[(1, 0)] - 1.0).abs() < 0.05); // the sine is equal in both
//! # Ok::<(), bss::Error>(())
//! ```
//!
//! With the `ndarray` feature, a reference to an array stands wherever a view is taken.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![deny(unsafe_op_in_unsafe_fn)]

#[cfg(feature = "ndarray")]
mod arrays;
mod callbacks;
mod context;
mod error;
mod fit;
mod matrix;
mod model;
mod stages;
mod stream;
mod text;
mod view;

pub use callbacks::{Collective, Source};
pub use context::{Context, Diagonalization};
pub use error::{Error, ErrorKind, Result};
pub use fit::{Block, Fit, Segment};
pub use matrix::Matrix;
pub use model::{Model, StageReport};
pub use num_complex::{Complex32, Complex64};
pub use stages::{add_plugin_directory, check_pipeline, register_plugin, stages, Stage};
pub use stream::{Monitor, Stream};
pub use view::{Element, Float, View, ViewMut};

/// The version of the linked library, such as "1.0.0".
pub fn version() -> String {
    // SAFETY: the string is static.
    unsafe { text::copied(bss_sys::bss_version()) }
}
