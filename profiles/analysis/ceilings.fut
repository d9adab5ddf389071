-- Kernels that reach a device's ceilings: three that only move memory, two that only multiply and add, and an empty one.

module arithmetic (R: real) = {
  -- Eight chains, so that no operation waits for the one before it.
  def chains (count: i64) (scale: R.t) =
    let step x = R.fma x scale scale
    in tabulate count (\i ->
         let x = R.i32 (i32.i64 i)
         let from k = x R.+ R.i32 k
         let (a, b, c, d, e, f, g, h) =
           #[unroll]
           loop (a, b, c, d, e, f, g, h) = (x, from 1, from 2, from 3, from 4, from 5, from 6, from 7)
           for _step < 40 do
             (step a, step b, step c, step d, step e, step f, step g, step h)
         in R.(a + b + c + d + e + f + g + h))
}

module narrow = arithmetic f32
module wide = arithmetic f64

def main (length: i64) (count: i64) (scale: f32) =
  let written = #[opaque] replicate length scale
  let copied = #[opaque] map (+ scale) written
  let sum = #[opaque] f32.sum copied
  let singles = #[opaque] narrow.chains count scale
  let doubles = #[opaque] wide.chains count (f64.f32 scale)
  let few = #[opaque] replicate (i64.min count 32) scale
  in (sum, singles[0], doubles[0], few[0])
