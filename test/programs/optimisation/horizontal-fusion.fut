-- Three passes over one array become one.
-- ==
-- input { [3, -1, 4] } output { 6 4 [9, 1, 16] }
-- structure { kernels 1 }

def main (xs: []i32) = (i32.sum xs, i32.maximum xs, map (\x -> x * x) xs)
