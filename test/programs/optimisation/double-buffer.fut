-- A loop's spare array is no alias of the one that it reads, so what it scatters is not stored first.
-- ==
-- input { [1, 2, 3] [0, 0, 0] } output { [42, 42, 20] }
-- structure { kernels 1 }

def main [n] (xs: *[n]i32) (spare: *[n]i32) =
  (loop (from: *[n]i32, to: *[n]i32) = (xs, spare)
   for _step < 2 do
     (scatter to (tabulate n (\i -> (i + 1) % n)) (tabulate n (\i -> from[i] + from[n - 1 - i] * from[i])), from)).0
