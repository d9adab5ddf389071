-- Scans within a block, across blocks and per row, and what fuses with them.

-- ==
-- entry: sums ordered kept split shares twice
-- random input { [0]i32 } auto output
-- random input { [1]i32 } auto output
-- random input { [1031]i32 } auto output
-- no_oclgrind compiled random input { [70001]i32 } auto output

def compose (a: i32, b: i32) (c: i32, d: i32) = (a * c, b * c + d)

entry sums (xs: []i32) = scan (+) 0 xs
entry ordered (xs: []i32) = map (.1) (scan compose (1, 0) (map (\x -> (x | 1, x)) xs))
entry kept (xs: []i32) = filter (\x -> x % 3 == 0) xs
entry split (xs: []i32) = let (a, b) = partition (< 0) xs in (a, b)
entry twice (xs: []i32) = scan i32.max i32.lowest (scan (+) 0 xs)

entry shares (xs: []i32) =
  let sums = scan (+) 0 xs
  in if null xs then sums else map (^ last sums) sums

-- ==
-- entry: rows vectors kept_per_row columns
-- random input { [0][5]i32 } auto output
-- random input { [5][0]i32 } auto output
-- random input { [70][3]i32 } auto output
-- random input { [9][301]i32 } auto output
-- no_oclgrind compiled random input { [2][20011]i32 } auto output

entry rows (a: [][]i32) = map (scan (+) 0) a
entry vectors [m] (a: [][m]i32) = scan (map2 (+)) (replicate m 0) a
entry columns (a: [][]i32) = unzip (map (\column -> (scan (+) 0 column, i32.maximum column)) (transpose a))
entry kept_per_row (a: [][]i32) = map (\row -> let kept = filter (> 0) row in i32.sum (map2 (*) kept (reverse kept))) a

-- ==
-- entry: planes
-- random input { [2][0][3]i32 } auto output
-- random input { [3][5][7]i32 } auto output
-- random input { [2][300][9]i32 } auto output
-- no_oclgrind compiled random input { [1][9001][2]i32 } auto output

entry planes (a: [][][]i32) = map (\plane -> transpose (map (scan (+) 0) (transpose plane))) a

-- ==
-- entry: wide
-- random input { [300]i32 } auto output

-- Too much for a block's threads to exchange through shared memory.
type eight = (i64, i64, i64, i64, i64, i64, i64, i64)

def add8 ((a, b, c, d, e, f, g, h): eight) ((p, q, r, s, t, u, v, w): eight) : eight =
  (a + p, b + q, c + r, d + s, e + t, f + u, g + v, h + w)

entry wide (xs: []i32) =
  let spread (x: i64) : eight = (x, x + 1, x * 2, x * 3, x ^ 4, x - 5, x | 6, x & 7)
  let fold ((a, b, c, d, e, f, g, h): eight) = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h
  in map (\x -> let x = i64.i32 x in (spread x, spread (x * x), spread (-x))) xs
     |> scan (\(a, b, c) (d, e, f) -> (add8 a d, add8 b e, add8 c f)) ((0, 0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 0, 0, 0))
     |> map (\(a, b, c) -> fold a + fold b + fold c)
