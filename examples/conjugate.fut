-- Conjugate gradients on a tridiagonal system: scalars from reductions steer the next kernels.
-- ==
-- random input { 50i32 [20000]f64 } auto output
-- nobench input { 10 [1.001, 1.001] }
-- output { [0.9999999999999998, 0.9999999999999998] }

def dot xs ys = f64.sum (map2 (*) xs ys)

def apply [n] (x: [n]f64) =
  tabulate n (\i -> 2.001 * x[i] - (if i > 0 then x[i - 1] else 0) - (if i < n - 1 then x[i + 1] else 0))

def main [n] (limit: i32) (b: [n]f64) =
  let (x, _, _, _, _) =
    loop (x, r, p, rr, i) = (replicate n 0, b, b, dot b b, 0)
    while i < limit && rr > 1e-20 do
      let q = apply p
      let alpha = rr / dot p q
      let r' = map2 (\a c -> a - alpha * c) r q
      let rr' = dot r' r'
      in (map2 (\a c -> a + alpha * c) x p, r', map2 (\a c -> a + rr' / rr * c) r' p, rr', i + 1)
  in x
