-- A scan over (flag, value) pairs that restarts at each flag.
-- ==
-- random input { [1000000]i32 } auto output
-- nobench input { [1, 2, 16, 3, 32, 5] }
-- output { [1, 3, 16, 19, 32, 37] }

def main (xs: []i32) =
  map (\x -> (x % 16 == 0, x)) xs
  |> scan (\(f, a) (g, b) -> (f || g, if g then b else a + b)) (false, 0)
  |> map (.1)
