-- A map fused into a commutative reduction.
-- ==
-- random input { [1000000]f64 [1000000]f64 } auto output
-- nobench input { [1.0, 2.0, 3.0] [4.0, 5.0, 6.0] }
-- output { 32.0 }

def main (xs: []f64) (ys: []f64) = f64.sum (map2 (*) xs ys)
