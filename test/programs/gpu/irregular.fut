-- Nests whose iterations differ in size, through branches, loops, updates and scatters.

-- ==
-- entry: sums scans branched halved sorted counted squares expanded
-- input { empty([0]i64) } auto output
-- input { [0i64, 5, 0, 0, 41, 1, 2] } auto output
-- no_oclgrind compiled input { [30000i64, 3] } auto output

def noise (n: i64) = tabulate n (\i -> (i * 7919 + n) % 101)
def digest (xs: []i64) = i64.sum (map2 (*) (reverse xs) (indices xs))

entry sums ns = map (\n -> i64.sum (noise n)) ns
entry scans ns = map (\n -> digest (scan (+) 0 (noise n))) ns
entry branched ns = map (\n -> digest (if n % 2 == 0 then scan (+) 0 (noise n) else filter (> 50) (noise (2 * n)))) ns
entry counted ns = map (\n -> digest (hist (+) 0 (n / 3) (noise n) (iota n))) ns
entry squares ns = map (\n -> let k = n % 50 in digest (map digest (transpose (tabulate k (\i -> map (+ i) (scan (+) 0 (noise k))))))) ns
entry expanded ns = digest (flatmap' noise ns).3

entry halved ns =
  map (\n -> digest (loop xs = noise n while length xs > 2 do scan (+) 0 xs[::2])) ns

entry sorted ns =
  map (\n -> digest (loop xs = noise n for i < i64.min 60 (n - 1) do
                       if xs[i] > xs[i + 1] then let x = xs[i] in xs with [i] = 0 with [i + 1] = x else xs))
      ns
