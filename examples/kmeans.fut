-- Lloyd's algorithm: nested reductions, then a histogram whose values are vectors.
-- ==
-- random input { 8i64 5i32 [20000][8]f32 } auto output
-- nobench input { 2i64 3 [[0f32], [10f32], [2f32], [12f32]] }
-- output { 1f32 }

def distance a b = f32.sum (map2 (\x y -> (x - y) * (x - y)) a b)

def nearest [k] [d] (centres: [k][d]f32) (point: [d]f32) : i64 =
  (reduce_comm (\(a, i) (b, j) -> if a < b || (a == b && i < j) then (a, i) else (b, j))
               (f32.inf, k)
               (zip (map (distance point) centres) (iota k))).1

def main [n] [d] (k: i64) (rounds: i32) (points: [n][d]f32) =
  let centres =
    loop centres = take k points for _i < rounds do
      let owners = map (nearest centres) points
      let counts = hist (+) 0i32 k owners (replicate n 1)
      let sums = hist (map2 (+)) (replicate d 0) k owners points
      in map2 (\c -> map (/ f32.i32 (i32.max 1 c))) counts sums
  in f32.sum (map (\p -> f32.minimum (map (distance p) centres)) points) / f32.i64 n
