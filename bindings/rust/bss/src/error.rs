use std::{error, fmt, io};

use bss_sys as sys;

/// The result of a call to the library.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A wrong shape or type.
    Argument,
    /// A descriptor that is malformed or does not suit the call.
    Pipeline,
    /// Samples that cannot be separated: NaN, too few, too low a rank.
    Data,
    /// Past the memory budget or a size limit, or allocation failed.
    Memory,
    /// A solver broke down.
    Numerical,
    /// A module broke the rules of the plugin interface.
    Plugin,
    /// A file, a source or a collective hook failed.
    Io,
    /// A model file is damaged or too new.
    Format,
    /// The progress callback asked to stop.
    Cancelled,
    /// A bug in libbss.
    Internal,
}

/// A failure, which displays as the library's message.
///
/// If a [`Source`](crate::Source) or a [`Collective`](crate::Collective) failed, its error is this
/// one's [`source`](error::Error::source).
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    cause: Option<io::Error>,
}

impl Error {
    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(status: sys::bss_status, message: impl Into<String>) -> Self {
        let kind = match status {
            sys::BSS_ERROR_ARGUMENT => ErrorKind::Argument,
            sys::BSS_ERROR_PIPELINE => ErrorKind::Pipeline,
            sys::BSS_ERROR_DATA => ErrorKind::Data,
            sys::BSS_ERROR_MEMORY => ErrorKind::Memory,
            sys::BSS_ERROR_NUMERICAL => ErrorKind::Numerical,
            sys::BSS_ERROR_PLUGIN => ErrorKind::Plugin,
            sys::BSS_ERROR_IO => ErrorKind::Io,
            sys::BSS_ERROR_FORMAT => ErrorKind::Format,
            sys::BSS_ERROR_CANCELLED => ErrorKind::Cancelled,
            _ => ErrorKind::Internal,
        };
        Self {
            kind,
            message: message.into(),
            cause: None,
        }
    }

    pub(crate) fn argument(message: impl Into<String>) -> Self {
        Self::new(sys::BSS_ERROR_ARGUMENT, message)
    }

    pub(crate) fn caused_by(self, cause: Option<io::Error>) -> Self {
        Self { cause, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl error::Error for Error {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        self.cause.as_ref().map(|cause| cause as _)
    }
}
