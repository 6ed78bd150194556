//! NumPy's `maximum` as a kbench plug-in. `--cfg planted` puts a bug in.
use std::ffi::c_void;
use std::slice;

/// `f32::max` ignores a NaN, which `maximum` must return.
#[cfg(planted)]
fn larger(a: f32, b: f32) -> f32 {
    b.max(a)
}

#[cfg(not(planted))]
fn larger(a: f32, b: f32) -> f32 {
    if a > b || a.is_nan() {
        a
    } else {
        b
    }
}

pub fn maximum(a: &[f32], b: &[f32], out: &mut [f32]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = larger(*a, *b);
    }
}

/// These words say what slices require. It must be an array: a `&str` is a pointer and a length.
#[no_mangle]
pub static kbench_contract: [u8; 39] = *b"*: contiguous item-aligned not-in-place";

/// # Safety
/// `args` points to three arrays of `dims[0]` floats, laid out as the contract says.
#[no_mangle]
pub unsafe extern "C" fn kbench_maximum_f32(
    args: *const [*mut f32; 3],
    dims: *const usize,
    _steps: *const isize,
    _data: *mut c_void,
) {
    let ([a, b, out], n) = (*args, *dims);
    maximum(
        slice::from_raw_parts(a, n),
        slice::from_raw_parts(b, n),
        slice::from_raw_parts_mut(out, n),
    );
}
