-- The last element comes from a reduction, so only the result is allocated.
-- ==
-- input { [1, 2, 5] } output { [7, 5, 0] }
-- structure { kernels 2 scratch 1 }

def main (xs: []i32) = let sums = scan (+) 0 xs in map (last sums -) sums
