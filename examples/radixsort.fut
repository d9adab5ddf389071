-- Sorting two bits at a time: a scan over four counters, then a scatter.
-- ==
-- random input { [100000]u32 } auto output
-- nobench input { [70000u32, 3u32, 4000000000u32, 12u32] }
-- output { [3u32, 12u32, 70000u32, 4000000000u32] }

def pass [n] (keys: [n]u32) (shift: u32) : [n]u32 =
  let digits = map (\k -> (k >> shift) & 3) keys
  let ranks =
    map (\d -> (i64.bool (d == 0), i64.bool (d == 1), i64.bool (d == 2), i64.bool (d == 3))) digits
    |> scan (\(a, b, c, d) (e, f, g, h) -> (a + e, b + f, c + g, d + h)) (0, 0, 0, 0)
  let (zeros, ones, twos, _) = last ranks
  let place (d: u32) (a, b, c, e) =
    match d
    case 0 -> a - 1
    case 1 -> zeros + b - 1
    case 2 -> zeros + ones + c - 1
    case _ -> zeros + ones + twos + e - 1
  in scatter (copy keys) (map2 place digits ranks) keys

def main (keys: []u32) = loop keys for i < 16 do pass keys (u32.i32 (2 * i))
