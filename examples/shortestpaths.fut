-- Floyd-Warshall: a long loop of short kernels.
-- ==
-- input { [[0, 3, 99, 7], [8, 0, 2, 99], [5, 99, 0, 1], [2, 99, 99, 0]] }
-- output { [[0, 3, 5, 6], [5, 0, 2, 3], [3, 6, 0, 1], [2, 5, 7, 0]] }

def main [n] (d: [n][n]i32) =
  loop d for k < n do tabulate_2d n n (\i j -> i32.min d[i, j] (d[i, k] + d[k, j]))
