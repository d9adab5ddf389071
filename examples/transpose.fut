-- A transposition with a map fused in.
-- ==
-- random input { [1000][1000]f32 } auto output
-- nobench input { [[1f32, 2f32, 3f32], [4f32, 5f32, 6f32]] }
-- output { [[2f32, 5f32], [3f32, 6f32], [4f32, 7f32]] }

def main (a: [][]f32) = map (map (+ 1)) (transpose a)
