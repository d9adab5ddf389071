-- The quicker divisions that NVIDIA's GPUs are given agree with the general ones, bit for bit. Each entry point counts
-- the cases in which they do not.
-- ==
-- entry: over_root by_f32 by_f64
-- compiled input { 4294967296i64 } output { 0i64 }

def differ32 (a: f32) (b: f32) = i64.bool (f32.to_bits a != f32.to_bits b && !(f32.isnan a && f32.isnan b))
def differ64 (a: f64) (b: f64) = i64.bool (f64.to_bits a != f64.to_bits b && !(f64.isnan a && f64.isnan b))

def mixed (i: i64) =
  let x = u64.i64 i * 0x9e3779b97f4a7c15
  let x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9
  in x ^ (x >> 27)

entry over_root (n: i64) =
  i64.sum (tabulate n (\i -> let x = f32.from_bits (u32.i64 i) in differ32 (1 / f32.sqrt x) (1 / opaque (f32.sqrt x))))

-- Every dividend, with a few divisors, and then every significand with many.
entry by_f32 (n: i64) =
  let count (y: f32) (first: u32) (width: i64) =
    i64.sum (tabulate width (\i -> let x = f32.from_bits (first + u32.i64 i) in differ32 (x / y) (x / opaque (y + 0 * f32.i64 i))))
  let all = loop total = 0 for k < 16 do total + count (f32.from_bits (u32.u64 (mixed (k + 1)))) 0 n
  in loop total = all for k < 8192 do
       let low = if k < 4096 then u32.u64 (mixed k) else !(u32.i64 k - 4096)
       in total + count (f32.from_bits (0x3f800000 | (low & 0x7fffff))) 0x3f800000 (n >> 9)

entry by_f64 (n: i64) =
  loop total = 0 for k < 512 do
    let y = f64.from_bits (if k < 256 then mixed (k + 1) else 0x3fffffffffffffff - u64.i64 (k - 256))
    in total + i64.sum (tabulate (n >> 7) (\i -> let x = f64.from_bits (mixed (i + k * n)) in differ64 (x / y) (x / opaque (y + 0 * f64.i64 i))))
