-- On CUDA a filter, with the map before it, is a single kernel.
-- ==
-- input { [1, -2, 3] } output { [2, 6] }
-- structure gpu { kernels 1 kernels/scan 1 }

def main (xs: []i32) = filter (> 0) (map (* 2) xs)
