-- A chain of maps, a transpose and a flatten feeds one reduction, and no array is made on the way.
-- ==
-- input { [[1, 2, 3], [4, 5, 6]] } output { 224i64 }
-- structure { kernels 1 scratch 0 assert 1 }

def main (a: [][]i32) =
  let weighted = map2 (\i x -> i * i64.i32 x) (indices (flatten (transpose a))) (flatten (transpose (map (map (* 3)) a)))
  in i64.sum (map (+ 4) weighted) + 5
