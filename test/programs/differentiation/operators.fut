-- Reductions, scans and histograms.

import "gradients"

def bins [n] (_: [n]f64) : [n]i64 = tabulate n (\i -> i * i % 5 - 1)

-- Composes `x -> a * x + b`, so it does not commute.
def compose (a: f64, b: f64) (c, d) = (a * c, b * c + d)

def affine [n] (xs: [n]f64) = zip xs (map f64.cos xs)

-- ==
-- entry: reductions scans histograms products on_rows on_whole_arrays with_parameter filtered
-- input { [0.3, -1.2, 0.7, 1.45, 0.9, -0.4, 1.1] } output { true true }
-- input { [0.5, 0.0, 0.7, 1.45, 0.9, -0.4, 1.1] } output { true true }
-- input { [0.8] } output { true true }
entry reductions (xs: []f64) =
  agree (\ys ->
           let (a, b) = reduce compose (1, 0) (affine ys)
           in weighed [f64.sum ys, f64.product ys, f64.minimum ys, f64.maximum (map f64.sin ys), a, b])
        xs

entry scans (xs: []f64) =
  agree (\ys ->
           let (as, bs) = unzip (scan compose (1, 0) (affine ys))
           in weighed (scan (+) 0 ys ++ scan f64.max (-9) ys ++ as ++ bs))
        xs

entry histograms (xs: []f64) =
  agree (\ys ->
           let into op ne = reduce_by_index [ys[0] / 2, 0.25, ys[0] * 2, 0.1] op ne (bins ys) ys
           in weighed (into (+) 0 ++ into f64.min 9 ++ into (\a b -> a + b + a * b) 0))
        xs

entry products (xs: []f64) = agree (\ys -> weighed (reduce_by_index [ys[0], 0, 2, 1] (*) 1 (bins ys) ys)) xs

entry on_rows (xs: []f64) =
  agree (\ys ->
           let rows = map (\y -> [y, f64.cos y]) ys
           in weighed (reduce (map2 (*)) [1, 1] rows ++ flatten (scan (map2 (+)) [0, 0] rows)
                       ++ flatten (hist (map2 (\a b -> a + b + a * b)) [0, 0] 4 (bins ys) rows)))
        xs

entry on_whole_arrays (xs: []f64) =
  let times (a: [2]f64) (b: [2]f64) = [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]]
  in agree (\ys ->
              let rows = map (\y -> [y, f64.cos y]) ys
              in weighed (reduce times [1, 0] rows ++ flatten (scan times [1, 0] rows)
                          ++ flatten (hist times [1, 0] 4 (bins ys) rows)))
           xs

entry with_parameter (xs: []f64) =
  agree (\ys ->
           let k = ys[0]
           let op a b = a + b + k * a * b
           in reduce op 0 ys + weighed (scan op 0 ys ++ hist op 0 4 (bins ys) ys))
        xs

entry filtered (xs: []f64) =
  agree (\ys -> weighed (filter (> 0.6) (scan (+) 0 ys)) + weighed (partition (< 0.1) ys).0) xs

-- ==
-- entry: ties
-- input { [2.0, 5.0, 5.0, 2.0] } output { [1.0, 1.0, 0.0, 0.0] [1.0, 1.0, 0.0, 0.0] [0.0, 1.0, 0.0, 0.0] }
entry ties (xs: []f64) =
  let f ys = f64.minimum ys + f64.maximum ys
  in (by_reverse f xs, by_forward f xs, by_reverse (\ys -> (hist f64.max 0 1 (map (const 0) ys) ys)[0]) xs)

-- ==
-- entry: nothing
-- input { empty([0]f64) empty([0]f64) } output { empty([0]f64) empty([0]f64) }
entry nothing (xs: []f64) (ws: []f64) =
  vjp (\(ys, vs) -> f64.product ys + f64.minimum ys + f64.sum (map (\y -> y * vs[3]) (scan (*) 1 ys))) (xs, ws) 1
