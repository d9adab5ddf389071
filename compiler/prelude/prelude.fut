-- | Everything that a program can use without importing it.

open import "math"
open import "functional"
open import "zip"
open import "array"
open import "soacs"
open import "ad"

-- | Short for `f32.i32`.
def r32 (x: i32) : f32 = f32.i32 x

-- | Short for `i32.f32`.
def t32 (x: f32) : i32 = i32.f32 x

-- | Short for `f64.i32`.
def r64 (x: i32) : f64 = f64.i32 x

-- | Short for `i32.f64`.
def t64 (x: f64) : i32 = i32.f64 x

-- | `!` as a function.
def not (x: bool) : bool = !x

-- | Gives `x`, but the optimiser learns nothing about it. Prefer `#[opaque]`.
def opaque 't (x: t) : t = #[opaque] x

-- | Gives `x`, marked with `#[trace]`. Prefer the attribute.
def trace 't (x: t) : t = #[trace] x

-- | Gives `x`, marked with `#[break]`. Prefer the attribute.
def break 't (x: t) : t = #[break] x
