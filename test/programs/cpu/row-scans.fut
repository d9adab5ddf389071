-- A scan of rows updates its operands where they lie, so it needs no second array and no transposition.

-- ==
-- entry: sums pairs twins doubled
-- random input { [0][3]i32 } auto output
-- random input { [1][3]i32 } auto output
-- random input { [5][0]i32 } auto output
-- random input { [7][21]i32 } auto output

entry sums [m] (a: [][m]i32) = (scan (map2 (+)) (replicate m 0) a, a)

entry pairs [m] (a: [][m]i32) =
  scan (map2 (\(p, q) (r, s) -> (p * r, q * r + s))) (replicate m (1, 0)) (map (map (\x -> (x, x + 1))) a)
  |> map unzip
  |> unzip

entry twins [m] (a: [][m]i32) =
  scan (map2 (\(p, q) (r, s) -> (p + r, i32.max q s))) (replicate m (0, i32.lowest)) (map2 zip a a)
  |> map unzip
  |> unzip

entry doubled [m] (a: [][m]i32) =
  scan (map2 (+)) (replicate m 0) (map (\row -> loop row = copy row for i < m do row with [i] = 2 * row[i]) a)

-- ==
-- entry: planes turned
-- random input { [4][3][2]i32 } auto output
-- random input { [1][0][2]i32 } auto output

entry planes [m] (a: [][m][2]i32) = scan (map2 (map2 (+))) (replicate m [0, 0]) a

entry turned [m] (a: [][m][2]i32) = scan (map2 (\x y -> [x[0] * y[0], x[1] * y[0] + y[1]])) (replicate m [1, 0]) a
