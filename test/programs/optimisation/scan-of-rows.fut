-- On a CPU the result is the only array.
-- ==
-- input { [[1, 2], [3, 4], [5, 6]] } output { [[1, 2], [4, 6], [9, 12]] }
-- structure { scratch 1 }

def main [m] (a: [][m]i32) = scan (map2 (+)) (replicate m 0) a
