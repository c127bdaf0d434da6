//! Stands in for the three functions of the system's maths library that a simulation reaches.
//!
//! Even with rapier's `enhanced-determinism`, `glamx` finds eigenvalues with the system's `acosf` and `cosf`, and
//! `parry3d` tunes its tree with `log2f`. Their last bit differs between systems, and a collapse makes that visible.
#![expect(unsafe_code, reason = "each takes the place of a C function with the same signature and meaning")]

#[unsafe(no_mangle)]
extern "C" fn acosf(x: f32) -> f32 {
    libm::acosf(x)
}

#[unsafe(no_mangle)]
extern "C" fn cosf(x: f32) -> f32 {
    libm::cosf(x)
}

#[unsafe(no_mangle)]
extern "C" fn log2f(x: f32) -> f32 {
    libm::log2f(x)
}
