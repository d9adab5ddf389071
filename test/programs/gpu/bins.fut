-- Histograms whose bins have no atomic instruction: small types, pairs that fit a word, and tuples that do not.
-- ==
-- entry: bytes extremes flags pairs halves triples
-- random input { 5i64 [3000]i32 } auto output
-- no_oclgrind compiled random input { 20000i64 [9000]i32 } auto output

def keys (k: i64) (xs: []i32) = map (\x -> i64.i32 (x >> 3) % (k + 1)) xs

entry bytes k xs = hist (+) 0 k (keys k xs) (map i8.i32 xs)

entry extremes k xs = (hist i16.min i16.highest k (keys k xs) (map i16.i32 xs), hist u8.max 0 k (keys k xs) (map u8.i32 xs))

entry flags k xs = hist (!=) false k (keys k xs) (map (> 0) xs)

entry pairs k xs =
  let later (x: f32, i: i32) (y, j) = if x > y || (x == y && i > j) then (x, i) else (y, j)
  in unzip (hist later (f32.lowest, -1) k (keys k xs) (zip (map f32.i32 xs) (map i32.i64 (indices xs))))

entry halves k xs = hist f16.max f16.lowest k (keys k xs) (map (\x -> f16.i32 (x % 999)) xs)

entry triples k xs =
  let add (a, b, c) (x, y, z) = (a + x, i64.max b y, c ^ z)
  in unzip3 (reduce_by_index (replicate k (1i32, 2, 3i16)) add (0, i64.lowest, 0) (keys k xs) (map (\x -> (x, i64.i32 x, i16.i32 x)) xs))
