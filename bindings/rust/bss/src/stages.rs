//! The registry of stages, which the whole process shares.

use std::path::Path;

use bss_sys as sys;

use crate::text::{c_path, c_string, copied};
use crate::{Context, Result};

/// A stage that a descriptor can name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// Its name in a descriptor.
    pub name: String,
    /// What it does, in a line.
    pub help: String,
    /// Its whole table, with the options, as a JSON object.
    pub json: String,
}

/// Every stage, sorted by name.
///
/// ```
/// assert!(bss::stages()?.iter().any(|stage| stage.name == "jade"));
/// # Ok::<(), bss::Error>(())
/// ```
pub fn stages() -> Result<Vec<Stage>> {
    let (context, mut count) = (Context::new()?, 0);
    // SAFETY: the indices are in range, and the strings last as long as the context.
    unsafe {
        context.check(sys::bss_list_stages(context.raw, &mut count))?;
        let describe = |stage| Stage {
            name: copied(sys::bss_stage_name(context.raw, stage)),
            help: copied(sys::bss_stage_help(context.raw, stage)),
            json: copied(sys::bss_stage_json(context.raw, stage)),
        };
        Ok((0..count).map(describe).collect())
    }
}

/// Checks a descriptor's syntax, stages and options without any samples.
///
/// ```
/// let error = bss::check_pipeline("jade | oforai").unwrap_err();
/// assert!(error.to_string().contains("oforia"));
/// ```
pub fn check_pipeline(pipeline: &str) -> Result<()> {
    let (context, pipeline) = (Context::new()?, c_string(pipeline)?);
    // SAFETY: the descriptor outlives the call.
    context.check(unsafe { sys::bss_check_pipeline(context.raw, pipeline.as_ptr()) })
}

/// Adds the stages of a folder's modules, ahead of the built-in ones.
///
/// # Safety
/// The modules are native code that runs in this process, and must be sound.
pub unsafe fn add_plugin_directory(directory: impl AsRef<Path>) -> Result<()> {
    let (context, directory) = (Context::new()?, c_path(directory.as_ref())?);
    // SAFETY: the path outlives the call, and the caller vouches for the modules.
    context.check(unsafe { sys::bss_add_plugin_directory(context.raw, directory.as_ptr()) })
}

/// Adds the stages of a table, ahead of all others.
///
/// # Safety
/// The table follows `<bss/plugin.h>`. It and all it points to last until the process ends.
pub unsafe fn register_plugin(plugin: *const sys::bss_plugin) -> Result<()> {
    let context = Context::new()?;
    // SAFETY: the caller's promise.
    context.check(unsafe { sys::bss_register_plugin(context.raw, plugin) })
}
