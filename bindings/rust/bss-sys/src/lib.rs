//! The declarations of `<bss/bss.h>`, which documents them. The `bss` crate is the safe interface.
//!
//! The build links the library that pkg-config finds. Without one, or with `BSS_NO_PKG_CONFIG`
//! set, it runs Meson for a static library with the stages linked in.

#![no_std]
#![allow(non_camel_case_types)]

use core::ffi::{c_char, c_void};
use core::marker::{PhantomData, PhantomPinned};

pub type bss_status = i32;

pub const BSS_OK: bss_status = 0;
pub const BSS_NOT_CONVERGED: bss_status = 1;
pub const BSS_ERROR_ARGUMENT: bss_status = -1;
pub const BSS_ERROR_PIPELINE: bss_status = -2;
pub const BSS_ERROR_DATA: bss_status = -3;
pub const BSS_ERROR_MEMORY: bss_status = -4;
pub const BSS_ERROR_NUMERICAL: bss_status = -5;
pub const BSS_ERROR_PLUGIN: bss_status = -6;
pub const BSS_ERROR_IO: bss_status = -7;
pub const BSS_ERROR_FORMAT: bss_status = -8;
pub const BSS_ERROR_CANCELLED: bss_status = -9;
pub const BSS_ERROR_INTERNAL: bss_status = -10;

pub const BSS_F64: i64 = 1;
pub const BSS_F32: i64 = 2;
pub const BSS_C128: i64 = 3;
pub const BSS_C64: i64 = 4;
pub const BSS_I16: i64 = 5;
pub const BSS_I32: i64 = 6;
pub const BSS_U8: i64 = 7;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct bss_view {
    pub data: *const c_void,
    pub type_: i64,
    pub rows: i64,
    pub cols: i64,
    pub row_stride: i64,
    pub col_stride: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct bss_buffer {
    pub data: *mut c_void,
    pub type_: i64,
    pub rows: i64,
    pub cols: i64,
    pub row_stride: i64,
    pub col_stride: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct bss_block {
    pub samples: bss_view,
    pub weights: bss_view,
    pub starts_segment: i64,
}

type Opaque = PhantomData<(*mut u8, PhantomPinned)>;

#[repr(C)]
pub struct bss_context([u8; 0], Opaque);

#[repr(C)]
pub struct bss_model([u8; 0], Opaque);

#[repr(C)]
pub struct bss_stream([u8; 0], Opaque);

#[repr(C)]
pub struct bss_plugin([u8; 0], Opaque);

pub type bss_progress_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, stage: *const c_char, fraction: f64) -> i32>;
pub type bss_reduce_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, values: *mut f64, count: i64) -> i32>;
pub type bss_broadcast_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, bytes: *mut c_void, count: i64, root: i64) -> i32,
>;
pub type bss_read_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, block: *mut bss_block) -> i32>;
pub type bss_rewind_fn = Option<unsafe extern "C" fn(user: *mut c_void) -> i32>;

extern "C" {
    pub fn bss_version() -> *const c_char;

    pub fn bss_context_create(context: *mut *mut bss_context) -> bss_status;
    pub fn bss_context_destroy(context: *mut bss_context);
    pub fn bss_context_error(context: *const bss_context) -> *const c_char;
    pub fn bss_context_set_threads(context: *mut bss_context, threads: i64) -> bss_status;
    pub fn bss_context_set_memory(context: *mut bss_context, bytes: i64) -> bss_status;
    pub fn bss_context_set_progress(
        context: *mut bss_context,
        progress: bss_progress_fn,
        user: *mut c_void,
    ) -> bss_status;
    pub fn bss_context_set_collective(
        context: *mut bss_context,
        rank: i64,
        ranks: i64,
        reduce: bss_reduce_fn,
        broadcast: bss_broadcast_fn,
        user: *mut c_void,
    ) -> bss_status;

    pub fn bss_fit(
        context: *mut bss_context,
        pipeline: *const c_char,
        x: *const bss_view,
        model: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_fit_weighted(
        context: *mut bss_context,
        pipeline: *const c_char,
        x: *const bss_view,
        weights: *const bss_view,
        model: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_fit_segments(
        context: *mut bss_context,
        pipeline: *const c_char,
        segments: *const bss_view,
        weights: *const bss_view,
        count: i64,
        steps: *const bss_view,
        start: *const bss_model,
        model: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_fit_source(
        context: *mut bss_context,
        pipeline: *const c_char,
        read: bss_read_fn,
        rewind: bss_rewind_fn,
        user: *mut c_void,
        steps: *const bss_view,
        start: *const bss_model,
        model: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_check_pipeline(context: *mut bss_context, pipeline: *const c_char) -> bss_status;
    pub fn bss_diagonalize(
        context: *mut bss_context,
        solver: *const c_char,
        matrices: *const bss_view,
        weights: *const bss_view,
        count: i64,
        diagonalizer: *const bss_buffer,
    ) -> bss_status;

    pub fn bss_transform(
        context: *mut bss_context,
        model: *const bss_model,
        x: *const bss_view,
        sources: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_inverse_transform(
        context: *mut bss_context,
        model: *const bss_model,
        sources: *const bss_view,
        x: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_remove(
        context: *mut bss_context,
        model: *const bss_model,
        x: *const bss_view,
        components: *const i64,
        count: i64,
        cleaned: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_model_type(model: *const bss_model) -> i64;
    pub fn bss_model_channels(model: *const bss_model) -> i64;
    pub fn bss_model_components(model: *const bss_model) -> i64;
    pub fn bss_model_channel_name(model: *const bss_model, channel: i64) -> *const c_char;
    pub fn bss_model_mean(
        context: *mut bss_context,
        model: *const bss_model,
        out: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_model_unmixing(
        context: *mut bss_context,
        model: *const bss_model,
        out: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_model_mixing(
        context: *mut bss_context,
        model: *const bss_model,
        out: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_model_destroy(model: *mut bss_model);

    pub fn bss_model_pipeline(model: *const bss_model) -> *const c_char;
    pub fn bss_model_rank(model: *const bss_model) -> i64;
    pub fn bss_model_samples(model: *const bss_model) -> i64;
    pub fn bss_model_notes(model: *const bss_model) -> *const c_char;
    pub fn bss_model_stages(model: *const bss_model) -> i64;
    pub fn bss_model_stage_name(model: *const bss_model, stage: i64) -> *const c_char;
    pub fn bss_model_stage_iterations(model: *const bss_model, stage: i64) -> i64;
    pub fn bss_model_stage_converged(model: *const bss_model, stage: i64) -> i64;
    pub fn bss_model_stage_criterion(model: *const bss_model, stage: i64) -> f64;
    pub fn bss_model_kurtosis(
        context: *mut bss_context,
        model: *const bss_model,
        out: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_model_explained_variance(
        context: *mut bss_context,
        model: *const bss_model,
        out: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_model_interference(
        context: *mut bss_context,
        model: *const bss_model,
        out: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_model_correlation(
        context: *mut bss_context,
        model: *const bss_model,
        out: *const bss_buffer,
    ) -> bss_status;

    pub fn bss_model_create(
        context: *mut bss_context,
        mean: *const bss_view,
        unmixing: *const bss_view,
        mixing: *const bss_view,
        model: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_model_with_names(
        context: *mut bss_context,
        model: *const bss_model,
        names: *const *const c_char,
        count: i64,
        named: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_model_save(
        context: *mut bss_context,
        model: *const bss_model,
        path: *const c_char,
    ) -> bss_status;
    pub fn bss_model_load(
        context: *mut bss_context,
        path: *const c_char,
        model: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_model_to_json(
        context: *mut bss_context,
        model: *const bss_model,
        json: *mut *const c_char,
    ) -> bss_status;
    pub fn bss_model_from_json(
        context: *mut bss_context,
        json: *const c_char,
        length: i64,
        model: *mut *mut bss_model,
    ) -> bss_status;

    pub fn bss_stream_create(
        context: *mut bss_context,
        pipeline: *const c_char,
        type_: i64,
        channels: i64,
        stream: *mut *mut bss_stream,
    ) -> bss_status;
    pub fn bss_stream_create_from(
        context: *mut bss_context,
        pipeline: *const c_char,
        type_: i64,
        start: *const bss_model,
        stream: *mut *mut bss_stream,
    ) -> bss_status;
    pub fn bss_stream_components(stream: *const bss_stream) -> i64;
    pub fn bss_stream_push(
        context: *mut bss_context,
        stream: *mut bss_stream,
        x: *const bss_view,
        sources: *const bss_buffer,
    ) -> bss_status;
    pub fn bss_stream_freeze(
        context: *mut bss_context,
        stream: *mut bss_stream,
        frozen: i64,
    ) -> bss_status;
    pub fn bss_stream_model(
        context: *mut bss_context,
        stream: *const bss_stream,
        model: *mut *mut bss_model,
    ) -> bss_status;
    pub fn bss_stream_destroy(stream: *mut bss_stream);

    pub fn bss_list_stages(context: *mut bss_context, count: *mut i64) -> bss_status;
    pub fn bss_stage_name(context: *const bss_context, stage: i64) -> *const c_char;
    pub fn bss_stage_help(context: *const bss_context, stage: i64) -> *const c_char;
    pub fn bss_stage_json(context: *const bss_context, stage: i64) -> *const c_char;
    pub fn bss_register_plugin(context: *mut bss_context, plugin: *const bss_plugin) -> bss_status;
    pub fn bss_add_plugin_directory(
        context: *mut bss_context,
        directory: *const c_char,
    ) -> bss_status;
}
