-- One map over two arrays: bound by memory bandwidth.
-- ==
-- random input { [1000000]f32 [1000000]f32 } auto output
-- nobench input { [1f32, 2f32] [10f32, 20f32] }
-- output { [12.5f32, 25f32] }

def main (xs: []f32) (ys: []f32) = map2 (\x y -> 2.5 * x + y) xs ys
