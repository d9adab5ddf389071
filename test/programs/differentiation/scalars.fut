-- The derivatives of scalar operations, nested derivatives, calls and custom derivatives.

import "gradients"

-- ==
-- entry: unary binary second_order calls
-- input { [0.3, 0.7, 0.45] } output { true true }
entry unary (xs: []f64) =
  let f x =
    f64.([ sqrt x, rsqrt x, cbrt x, exp x, log x, log2 x, log10 x, log1p x, sin x, cos x, tan x, sinpi x, cospi x
         , tanpi x, asin x, acos x, atan x, asinpi x, acospi x, atanpi x, sinh x, cosh x, tanh x, asinh x
         , acosh (i32 1 + x), atanh x, gamma x, gamma (neg x), lgamma (i32 9 * x), erf x, erfc x, abs (neg x), floor x
         , ldexp x 3
         ])
  in agree (map (f >-> weighed) >-> f64.sum) xs

entry binary (xs: [3]f64) =
  let f (v: [3]f64) =
    let (x, y, z) = (v[0], v[1], v[2])
    in weighed f64.([ x / y, x ** y, y % x, atan2 x y, atan2pi y z, hypot x z, fma x y z, mad z y x, min x y, max y z
                    , copysign x (neg y)
                    ])
  in agree f xs

-- Each is the derivative of a gradient.
entry second_order (xs: []f64) =
  let f ys = weighed (scan (*) 1 ys) * f64.maximum ys + weighed (hist (*) 1 2 [0, 1, 0] (sized 3 ys))
  in agree (\ys -> weighed (by_reverse f ys) + weighed (by_forward f ys)) xs

def power (x: f64) (n: i32) : f64 = if n == 0 then 1 else x * power x (n - 1)

#[noinline]
def scaled [n] (k: f64) (xs: *[n]f64) : [n]f64 = xs with [0] = k * xs[1]

#[noinline]
def blend (x: f64) (y: f64) = (x * y, f64.exp x)

entry calls (xs: [3]f64) = agree (\v -> power v[0] 4 * weighed (scaled (blend v[2] v[1]).0 (copy v))) xs

-- ==
-- entry: not_taken
-- input { [1.0, f64.nan, 3.0] 2.0 } output { 4.0 0.0 }
entry not_taken (ys: []f64) (x: f64) =
  ( vjp (\x -> f64.sum (map (\y -> if f64.isnan y then 0 else x * y) ys)) x 1
  , vjp (\x -> f64.max (f64.sqrt (x - 2)) 1) x 1
  )

-- The inner derivative must not see that `x` varies in the outer one.
-- ==
-- entry: unconfused
-- input { 3.0 } output { 1.0 1.0 }
entry unconfused (x: f64) =
  (jvp (\x -> x * jvp (\y -> x + y) x 1) x 1, vjp (\x -> x * vjp (\y -> x + y) x 1) x 1)

-- ==
-- entry: custom
-- input { 10.0 [1.0, 2.0] } output { [1.0, 4.0] [10.0, 40.0] [2.0, 4.0] [1.5, 2.5] }
entry custom (k: f64) (xs: []f64) =
  let squares = with_vjp (map (** 2)) (map2 (\y weight -> k * y * weight))
  let taped = with_vjp_tape (\x -> (x + 0.5, x * x)) (\(tape, weight) -> tape * weight)
  let ones = map (const 1) xs
  in (squares xs, vjp squares xs ones, jvp squares xs ones, vjp (map taped) xs ones)

-- ==
-- entry: integers
-- input { 3 5 } output { 30 9 }
entry integers (x: i32) (y: i32) = vjp (\(x, y) -> x * x * y) (x, y) 1
