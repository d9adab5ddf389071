-- The matrix product in Futhark, whose compiler chooses the tiles. The files
-- beside it tile the same product by hand.
-- ==
-- random input { [512][512]f32 [512][512]f32 }
-- nobench input { [[1f32, 2f32], [3f32, 4f32]] [[5f32, 6f32], [7f32, 8f32]] }
-- output { [[19f32, 22f32], [43f32, 50f32]] }

def main [n] (a: [n][n]f32) (b: [n][n]f32) : [n][n]f32 =
  map (\row -> map (\column -> f32.sum (map2 (*) row column)) (transpose b)) a
