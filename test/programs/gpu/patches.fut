-- Stencils and windows, which threads take in patches: see patches.fut.tuning. Rows of 150 are not aligned.
-- ==
-- entry: clamped narrow torus
-- compiled random input { [20][32]i32 } auto output
-- no_oclgrind compiled random input { [19][150]i32 } auto output
-- no_oclgrind compiled random input { [3][5]i32 } auto output
-- no_oclgrind compiled random input { [0][40]i32 } auto output

-- ==
-- entry: window
-- no_oclgrind compiled random input { [3][3]i32 [13][40]i32 } auto output

-- ==
-- entry: line shared_work
-- no_oclgrind compiled random input { [901]i32 } auto output

-- ==
-- entry: planes
-- no_oclgrind compiled random input { [3][14][40]i32 } auto output

entry clamped [h] [w] (a: [h][w]i32) =
  let at i j = a[i64.max 0 (i64.min (h - 1) i), i64.max 0 (i64.min (w - 1) j)]
  in tabulate_2d h w (\i j -> at (i - 2) j + 3 * at (i + 1) j + 5 * at i (j - 1) + 7 * at i (j + 2))

entry narrow [h] [w] (a: [h][w]i32) =
  tabulate_2d h w (\i j ->
                     let (y, x) = (i32.i64 i, i32.i64 j)
                     in if y == 0 || x == 0 || y == i32.i64 h - 1 || x >= i32.i64 w - 1
                        then y - x
                        else a[y - 1, x] - a[y + 1, x - 1] * a[y, x + 1])

entry torus [h] [w] (a: [h][w]i32) =
  let bytes = opaque (map (map i8.i32) a)
  in tabulate_2d h w (\i j -> bytes[(i - 1) % h, (j + 1) % w] + 3 * bytes[i, (j - 1) % w] - bytes[(i + 1) % h, j])

entry window [r] [h] [w] (weights: [r][r]i32) (a: [h][w]i32) =
  tabulate_2d (h - r + 1) (w - r + 1) (\i j ->
                                         i32.sum (flatten (tabulate_2d r r (\y x -> weights[y, x] * a[i + y, j + x]))))

entry line (xs: []i32) = map3 (\a b c -> a - 2 * b + 3 * c) (rotate (-1) xs) xs (rotate 3 xs)

entry shared_work (xs: []i32) = map (\x -> loop total = 0 for k < 5 do total * 3 + x / (xs[k] | 1)) xs

entry planes (a: [][][]i32) = map (\plane -> map2 (map2 (-)) (rotate 1 plane) (map (rotate (-1)) plane)) a
