-- The adjoints of a matrix product are matrix products, which a GPU computes without contended atomic additions.
-- ==
-- input { [[1f32, 2f32], [3f32, 4f32]] [[5f32, 6f32, 7f32], [8f32, 9f32, 0f32]]
--         [[1f32, 0f32, 2f32], [0f32, 1f32, 1f32]] }
-- output { [[19f32, 8f32], [13f32, 9f32]] [[1f32, 3f32, 5f32], [2f32, 4f32, 8f32]] }
-- random input { [70][90]f32 [90][80]f32 [70][80]f32 } auto output
-- structure gpu { kernels/histogram 0 }

def matmul [n] [m] [k] (a: [n][k]f32, b: [k][m]f32) : [n][m]f32 =
  map (\row -> map (\column -> f32.sum (map2 (*) row column)) (transpose b)) a

def main a b weights = vjp matmul (a, b) weights
