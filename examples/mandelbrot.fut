-- Escape times: a divergent while loop per pixel. Returns the mean of each row.
-- ==
-- random input { 400i64 255i32 } auto output
-- nobench input { 2i64 10 }
-- output { [100.5f32, 105f32] }

def escape (limit: i32) (cx: f32) (cy: f32) : i32 =
  (loop (x, y, i) = (cx, cy, 0)
   while i < limit && x * x + y * y < 4 do
     (x * x - y * y + cx, 2 * x * y + cy, i + 1)).2

def main (n: i64) (limit: i32) =
  let coordinate i = 3 * f32.i64 i / f32.i64 n
  in tabulate_2d n n (\i j -> escape limit (coordinate j - 2.25) (coordinate i - 1.5))
     |> map (\row -> f32.i32 (i32.sum row) / f32.i64 n + 100)
