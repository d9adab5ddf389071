-- Contractions and transposes, at sizes that leave partial tiles.

-- ==
-- entry: product shortest scaled
-- random input { [0][4]i32 [4][3]i32 } auto output
-- random input { [9][0]i32 [0][9]i32 } auto output
-- random input { [35][41]i32 [41][10]i32 } auto output
-- no_oclgrind compiled random input { [301][19]i32 [19][263]i32 } auto output
-- no_oclgrind compiled random input { [70][64]i32 [64][130]i32 } auto output

def contract add zero multiply a b = map (\row -> map (\column -> reduce add zero (map2 multiply row column)) (transpose b)) a

entry product [k] (a: [][k]i32) (b: [k][]i32) = contract (+) 0 (*) a b
entry shortest [k] (a: [][k]i32) (b: [k][]i32) = contract i32.min i32.highest (+) a b

entry scaled [k] (a: [][k]i32) (b: [k][]i32) =
  contract (+) 0 (\x y -> i64.i32 (x / 7) * i64.i32 y) a b |> map2 (\i -> map (+ i)) (indices a)

-- ==
-- entry: transposed stencil
-- random input { [0][3]i32 } auto output
-- random input { [1][50]i32 } auto output
-- random input { [3][50]i32 } auto output
-- random input { [33][70]i32 } auto output

entry transposed (a: [][]i32) = map (map (+ 1)) (transpose a)

entry stencil [n] [m] (a: [n][m]i32) =
  tabulate_2d n m (\i j -> a[(i - 1) % n, j] + 2 * a[i, (j + 1) % m] + 3 * a[i64.min (n - 1) (i + 1), i64.max 0 (j - 1)])

-- ==
-- entry: batched
-- random input { [3][17][9]i32 } auto output

entry batched (a: [][][]i32) = map (\matrix -> contract (+) 0 (*) matrix (transpose matrix)) a

-- ==
-- entry: flat_transposed
-- compiled random input { 3i64 700i64 [2100]i32 } auto output
-- no_oclgrind compiled random input { 700i64 3i64 [2100]i32 } auto output
-- no_oclgrind compiled random input { 1i64 5000i64 [5000]i32 } auto output
-- no_oclgrind compiled random input { 70i64 131i64 [9170]i32 } auto output

entry flat_transposed (n: i64) (m: i64) (xs: [n * m]i32) =
  (transpose (unflatten xs), transpose (unflatten (opaque (map i8.i32 xs))))
