-- Reductions of every shape: one block, several, chunks per segment, a thread per segment, and none at all.

-- ==
-- entry: total ordered tuple with_map bytes
-- random input { [0]i32 } auto output
-- random input { [1]i32 } auto output
-- random input { [1031]i32 } auto output
-- no_oclgrind compiled random input { [70001]i32 } auto output

-- Composing affine maps is associative but does not commute.
def compose (a: i32, b: i32) (c: i32, d: i32) = (a * c, b * c + d)

entry total (xs: []i32) = i32.sum xs
entry ordered (xs: []i32) = reduce compose (1, 0) (map (\x -> (x | 1, x)) xs)
entry tuple (xs: []i32) = (i32.minimum xs, i64.sum (map i64.i32 xs), any (> 0) xs)
entry with_map (xs: []i32) = let ys = map (* 3) xs in (ys, i32.maximum ys)
entry bytes (xs: []i32) = u8.sum (map u8.i32 xs[i64.min 1 (length xs):])

-- ==
-- entry: rows float_rows columns ordered_rows nested vectors centred
-- random input { [0][5]i32 } auto output
-- random input { [5][0]i32 } auto output
-- random input { [70][3]i32 } auto output
-- random input { [9][301]i32 } auto output
-- random input { [40][43]i32 } auto output
-- no_oclgrind compiled random input { [2][20011]i32 } auto output
-- no_oclgrind compiled random input { [1003][17]i32 } auto output

entry rows (a: [][]i32) = map (\row -> i32.sum row + 1) a
entry float_rows (a: [][]i32) = map (\row -> i32.f32 (f32.sum (map (\x -> f32.i32 (x & 255)) row))) a
entry columns (a: [][]i32) = map i32.sum (transpose a)
entry ordered_rows (a: [][]i32) = map (\row -> (reduce compose (1, 0) (map (\x -> (x | 1, x)) row)).1) a
entry nested (a: [][]i32) = i32.maximum (map i32.sum a)
entry vectors [m] (a: [][m]i32) = reduce (map2 (+)) (replicate m 0) a

entry centred (a: [][]i32) =
  map (\row -> let low = i32.minimum row
               let shifted = map (\x -> (x - low) * (x ^ 5) * x) row
               let sum = i32.sum shifted
               in map (^ sum) shifted)
      a

-- Every row reads the same elements.
-- ==
-- entry: all_pairs
-- random input { [0]i32 [9]i32 } auto output
-- random input { [5]i32 [0]i32 } auto output
-- no_oclgrind compiled random input { [300]i32 [4100]i32 } auto output
-- no_oclgrind compiled random input { [9]i32 [70]i32 } auto output

entry all_pairs (xs: []i32) (ys: []i32) = map (\x -> i32.sum (map (i32.max x) ys)) xs
