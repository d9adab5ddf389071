-- The numeric modules.

-- ==
-- entry: widened
-- input { -1i8 } output { -1 255u32 255i64 }
entry widened (x: i8) = (i32.i8 x, u32.i8 x, i64.u8 (u8.i8 x))

-- ==
-- entry: shifts
-- input { 240u8 } output { 60u8 252u8 60u8 }
entry shifts (x: u8) = (x >> 2, x u8.>> 2, x u8.>>> 2)

-- ==
-- entry: bits
-- input { -2f32 } output { 1 2f32 32 16 }
entry bits (x: f32) = (f32.get_bit 31 x, f32.set_bit 31 x 0, f32.num_bits, i16.num_bits)

-- ==
-- entry: extremes
-- input { empty([0]f64) empty([0]u16) } output { -f64.inf 65535u16 1u16 }
entry extremes (xs: []f64) (ys: []u16) = (f64.maximum xs, u16.minimum ys, u16.product ys)

-- ==
-- entry: gaps
-- input { 1f16 1f32 1f64 } output { true true true }
entry gaps (x: f16) (y: f32) (z: f64) =
  ( f16.nextafter x 2 - x == f16.epsilon
  , f32.nextafter y 2 - y == f32.epsilon
  , f64.nextafter z 2 - z == f64.epsilon
  )

-- ==
-- entry: powers
-- input { -7 2 } output { 49 -4 -3 }
-- input { 2 -1 } error: negative exponent
-- input { 2 0 } error: division by zero
entry powers (x: i32) (y: i32) = (x ** y, x / y, x // y)
