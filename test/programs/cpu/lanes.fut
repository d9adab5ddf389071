-- Sweeps that run several iterations at once, at sizes that leave some over.

-- ==
-- entry: sums lowest_place escape chained filtered restarts divided
-- random input { [0]i32 } auto output
-- random input { [16]i32 } auto output
-- random input { [75]i32 } auto output

entry sums (xs: []i32) =
  let ys = map (\x -> f64.i32 (x % 100)) xs
  in (f64.sum ys, f64.maximum ys, f16.minimum (map f16.f64 ys))

entry lowest_place (xs: []i32) =
  zip (map (% 5) xs) (indices xs)
  |> reduce_comm (\(a, i) (b, j) -> if a < b || (a == b && i < j) then (a, i) else (b, j)) (i32.highest, -1)

entry escape (xs: []i32) =
  map (\x -> loop (y, steps) = (x & 255, 0i32) while y > 1 && steps < 40 do (if y & 1 == 0 then y >> 1 else 3 * y + 1, steps + 1)) xs
  |> unzip

entry chained (xs: []i32) = map (\x -> (loop (a, b) = (x, false) for y in xs do (if b then a ^ y else a * 3, a < y)).0) xs

entry filtered (xs: []i32) = (filter (> 0) xs, (partition (\x -> x % 3 == 0) xs).1)

entry restarts (xs: []i32) =
  (unzip (scan (\(f, a) (g, b) -> (f || g, if g then b else a + b)) (false, 0) (map (\x -> (x % 4 == 0, x)) xs))).1

entry divided (xs: []i32) =
  map (\d -> map (\x -> u32.i32 x / d ^ u32.i32 x % d) (xs ++ [-1, 0])) [1, 2, 3, 7, 641, 0x80000000, 0xffffffff]

-- ==
-- entry: columns rows rows_in_place distances torus
-- random input { [0][5]i32 } auto output
-- random input { [19][3]i32 } auto output
-- random input { [35][37]i32 } auto output

entry columns (a: [][]i32) = map (\column -> (i32.sum column, i32.maximum column)) (transpose a) |> unzip

entry rows (a: [][]i32) = map (\row -> loop h = 7 for x in row do h * 31 + x) a

entry rows_in_place [m] (a: [][m]i32) =
  map (\row ->
         let up = loop ys = copy row for i in 1..<m do ys with [i] = ys[i] + 3 * ys[i - 1]
         in loop ys = up for i < m - 1 do ys with [m - 2 - i] = ys[m - 2 - i] ^ ys[m - 1 - i])
      a

entry distances (a: [][]i32) =
  let points = map (map (\x -> f32.i32 (x % 10))) a
  in map (\p -> f32.maximum (map (\q -> f32.sum (map2 (\x y -> (x - y) * (x - y)) p q)) points)) points

entry torus [n] [m] (a: [n][m]i32) =
  tabulate_2d n m (\i j -> if a[i, (j - 1) % m] > 0 && a[i, j] > 0 then a[(i + 1) % n, (j + 2) % m] else 0)

-- ==
-- entry: functions choices
-- random input { [50]f32 } auto output

entry functions (xs: []f32) =
  map (\x -> f32.exp x + f32.log (x + 1) + f32.sin x * f32.cos x + f32.tanh x + f32.erf x + x ** 2.5) xs

entry choices (xs: []f32) =
  map (\x -> if x > 0.5 then (f32.log (x - 0.5), 1) else if x > 0.2 then (f32.sqrt (0.5 - x), 2) else (1 / x, i8.f32 x)) xs
  |> unzip

-- ==
-- entry: looked_up
-- input { [1, 2, 3] 40i64 } error: Index \[3\] out of bounds

entry looked_up (xs: []i32) n = tabulate n (\i -> loop x = xs[i / 9] for j < n do x * 3 + i32.i64 j)

-- ==
-- entry: counted_in_each
-- random input { 7i64 [40]i32 } auto output

entry counted_in_each n (xs: []i32) =
  map (\x -> let kept = filter (\j -> j % 3 != 0) (iota n) in loop x for j in kept do x * 3 + i32.i64 j) xs

-- ==
-- entry: counted_alike
-- input { 7i64 40i64 } output { 2400i64 }

entry counted_alike n m =
  i64.sum (map (\_ -> let kept = filter (\j -> j % 3 != 0) (iota n) in (if null kept then 0 else last kept) * i64.sum kept) (replicate m 0))
