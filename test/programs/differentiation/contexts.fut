-- Derivatives of, and inside, the less common parts of the language.

import "gradients"

def table = map f64.sqrt [1, 2, 3, 4, 5, 6]

type shape = #circle f64 | #box f64 f64

def area (s: shape) =
  match s
  case #circle r -> f64.pi * r * r
  case #box w h -> w * h

#[noinline]
def slope (k: f64) (x: f64) = vjp (\x -> f64.sin (k * x) * table[2]) x 1

def halves [n] (xs: [n]f64) : f64 = if n <= 1 then xs[0] else halves xs[:n / 2] * f64.cos (halves xs[n / 2:])

def clipped (limit: f64) = with_vjp id (\_ weight -> f64.min limit weight)

-- ==
-- entry: constants sums recursion irregular two_dimensions streams customised loops_in_maps
-- input { [0.3, -1.2, 0.7, 1.45, 0.9, -0.4] } output { true true }
entry constants (xs: [6]f64) = agree (\ys -> weighed (map2 slope ys (map2 (*) ys table))) xs

entry sums (xs: []f64) =
  agree (\ys -> weighed (map area (map (\y -> if y > 0.5 then #circle y else #box y ys[0]) ys))) xs

entry recursion (xs: []f64) = agree halves xs

entry irregular [n] (xs: [n]f64) =
  agree (\ys ->
           let (_, _, _, joined) = flatmap' (\i -> scan (*) 1 (take i ys)) (iota n)
           in weighed joined + weighed (tabulate n (\i -> f64.product (drop i ys))))
        xs

entry two_dimensions [n] (xs: [n]f64) =
  agree (\ys ->
           let places = tabulate n (\i -> (i % 2, i % 3 - 1))
           let combined op = reduce_by_index_2d (replicate 2 [ys[0], 0.5]) op 0 places ys
           let written = scatter_2d (replicate 2 [ys[0], 0.5]) places ys
           in weighed (flatten (combined (\a b -> a + b - a * b) ++ written)))
        xs

entry streams [n] (xs: [n]f64) =
  agree (\ys ->
           let writes (acc: *intrinsics.acc ([n]f64)) i = loop acc for j < i do intrinsics.acc_write acc (j % 3) (ys[j] * ys[i] + 1)
           let stream op ne = intrinsics.hist_stream (copy ys) op ne writes (iota n)
           in weighed (stream (+) 0 ++ stream (*) 1))
        xs

entry customised (xs: []f64) = agree (\ys -> weighed (map (\y -> clipped (ys[0] + 9) (y * y)) ys)) xs

entry loops_in_maps (xs: []f64) =
  agree (\ys ->
           let root y = loop x = 1 + y * y while f64.abs (x * x - y * y) > 1e-13 do (x + y * y / x) / 2
           let smooth k = loop a = copy ys for i < 3 do a with [i + 1] = k * a[i] + a[i + 1]
           in weighed (map root ys ++ flatten (map smooth ys)))
        xs
