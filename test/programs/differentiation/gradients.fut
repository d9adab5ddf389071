-- Three ways to a gradient, which the other programs here compare.

def unit (n: i64) (i: i64) : [n]f64 = tabulate n (\j -> f64.bool (i == j))

def by_reverse [n] (f: [n]f64 -> f64) (xs: [n]f64) : [n]f64 = vjp f xs 1

def by_forward [n] (f: [n]f64 -> f64) (xs: [n]f64) : [n]f64 = jmp f xs (tabulate n (unit n))

def by_differences [n] (f: [n]f64 -> f64) (xs: [n]f64) : [n]f64 =
  let step = 1e-6
  let moved k = f (map2 (\x u -> x + (if k % 2 == 0 then step else -step) * u) xs (unit n (k / 2)))
  let values = tabulate (2 * n) moved
  in tabulate n (\i -> (values[2 * i] - values[2 * i + 1]) / (2 * step))

def close [n] (xs: [n]f64) (ys: [n]f64) : bool =
  and (map2 (\x y -> f64.abs (x - y) <= 1e-5 * (1 + f64.abs y)) xs ys)

-- Whether reverse and forward mode each agree with central differences.
def agree [n] (f: [n]f64 -> f64) (xs: [n]f64) : (bool, bool) =
  let expected = by_differences f xs
  in (close (by_reverse f xs) expected, close (by_forward f xs) expected)

-- A scalar to which each position matters differently.
def weighed [n] (ys: [n]f64) : f64 = f64.sum (map2 (\i y -> f64.sin (f64.i64 i + y)) (iota n) ys)
