-- One reduction per row.
-- ==
-- random input { [1000][1000]f32 [1000]f32 } auto output
-- nobench input { [[1f32, 2f32], [3f32, 4f32]] [5f32, 6f32] }
-- output { [17f32, 39f32] }

def main [n] [m] (a: [n][m]f32) (x: [m]f32) = map (\row -> f32.sum (map2 (*) row x)) a
