-- Reads, views, updates and loops.

import "gradients"

-- ==
-- entry: reads views scattered branches in_place table growing converging bounded stripmined swapping
-- input { [0.3, -1.2, 0.7, 1.45, 0.9, -0.4] } output { true true }
entry reads [n] (xs: [n]f64) =
  agree (\ys ->
           weighed (tabulate n (\i -> ys[i] * ys[0] + ys[i * i % n] * f64.sum (map (* ys[i]) ys)))
           + weighed (tabulate n (\i -> loop y = 1 for j < i do y * ys[j])))
        xs

entry views (xs: [2 * 3]f64) =
  agree (\ys ->
           let a = unflatten ys
           let b = if ys[0] > 0 then transpose a else [a[:, 0], a[:, 0], a[:, 1]]
           in weighed (flatten b ++ rotate 2 ys ++ ys[5:0:-2] ++ map (\i -> (flatten b)[i]) [4, 1]))
        xs

entry scattered (xs: [6]f64) =
  agree (\ys ->
           let a = map f64.exp ys
           let total = f64.sum (map2 (*) a ys)
           let a = scatter a [4, -1, 0, 4] [ys[0] * total, ys[1], ys[2] * ys[3], ys[0] * total]
           in weighed (a with [1:3] = map (* total) ys[3:5]))
        xs

entry branches (xs: []f64) =
  agree (\ys ->
           let a = copy ys
           let a = if ys[0] > 0 then a with [1] = a[1] * a[2] else a
           let a = if ys[1] > 0 then a with [0] = 0 else a with [2] = f64.product a
           in weighed a)
        xs

entry in_place [n] (xs: [n]f64) =
  agree (\ys -> weighed (loop a = copy ys for i in 1..<n do if a[i] > 0 then a with [i] = a[i] * a[i - 1] else a)) xs

entry table [n] (xs: [n]f64) =
  agree (\ys ->
           let by_cells =
             loop a = replicate 3 ys for i in 1..<3 do
               loop a for j in 1..<n do a with [i, j] = f64.sin (a[i - 1, j] * a[i, j - 1])
           let by_rows = loop a = replicate 3 ys for i in 1..<3 do a with [i] = map2 (*) a[i - 1] (reverse a[0])
           in weighed (flatten by_cells ++ flatten by_rows))
        xs

entry growing (xs: []f64) =
  agree (\ys -> weighed (loop a = take 2 ys for i < 3 do map (* ys[i]) (tail a) ++ map f64.sin a)) xs

entry converging (xs: []f64) =
  agree (\ys -> weighed (loop a = copy ys while f64.abs a[3] > 0.2 do a with [3] = a[3] * a[2])) xs

entry bounded (xs: []f64) = agree (\ys -> #[bound(20)] loop y = ys[3] while y > 0.2 do y * ys[2]) xs

entry stripmined [n] (xs: [n]f64) =
  agree (\ys -> weighed (#[stripmine(3)] loop a = ys for i < 11 do map (\y -> f64.sin (y + a[i % n])) a)) xs

entry swapping (xs: []f64) =
  agree (\ys ->
           let (a, b) = loop (a, b) = (copy ys, map f64.cos ys) for i < 4i8 do (b, a with [1] = a[0] * b[1] + f64.i8 i)
           in weighed (a ++ b))
        xs

-- ==
-- entry: past_bound
-- compiled input { 100.0 } error: has not ended after its bound of 2
entry past_bound (x: f64) = vjp (\x -> #[bound(2)] loop x while x > 1 do x / 2) x 1

-- A copy of the array for each iteration would take 320 GB.
-- ==
-- entry: long_loop
-- compiled input { 200000i64 } output { 200000.0 }
entry long_loop (n: i64) =
  let sums xs = loop a = copy xs for i in 1..<n do a with [i] = a[i] + a[i - 1]
  in (vjp sums (replicate n 1f64) (replicate n 1))[0]

-- ==
-- entry: checked
-- input { [1.0, 2.0] [0i64, 2i64] } error: out of bounds
entry checked (xs: []f64) (is: []i64) = vjp (\ys -> f64.sum (map (\i -> ys[i]) is)) xs 1

-- A sum that goes to part of an array, and one that needs a value from an inner reduction.
-- ==
-- entry: parts
-- input { [[1f32, 2f32], [3f32, 4f32]] [1f32, 1f32, 1f32] } output { [48f32, 68f32, 0f32] }
-- input { empty([0][5]f32) [1f32] } output { [0f32] }
entry parts [n] [m] (a: [n][m]f32) (w: []f32) =
  vjp (\w -> f32.sum (map (\row -> f32.sum (tabulate m (\j -> row[j] * w[j])) ** 2) a)) w 1
