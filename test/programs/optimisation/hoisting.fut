-- The inner sum is computed once, ahead of the map.
-- ==
-- input { [1, 2] [10, 20] } output { [31, 32] }
-- structure { kernels 2 }

def main (xs: []i32) (ys: []i32) = map (\x -> x + i32.sum ys) xs
