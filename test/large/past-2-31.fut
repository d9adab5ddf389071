-- Arrays of more than 2^31 elements. Each case needs up to 5 GB, so `npm test` leaves this folder out:
-- run it with `kenaz test --backend=B test/large`.

def pattern (n: i64) = opaque (tabulate n (\i -> u8.i64 (i % 251)))

-- ==
-- entry: reduced
-- compiled input { 2147484000i64 } output { 268435496041i64 }

entry reduced n = i64.sum (map i64.u8 (pattern n))

-- ==
-- entry: scanned transposed
-- compiled input { 2147484000i64 } output { true }

entry scanned n =
  let bytes = pattern n
  let sums = opaque (scan (+) 0 bytes)
  in all (\i -> sums[i] - (if i == 0 then 0 else sums[i - 1]) == bytes[i]) (iota n)

entry transposed n =
  let rows = n / 1000
  let columns = opaque (copy (transpose (unflatten (pattern (rows * 1000)))))
  in all (\j -> columns[j, rows - 1] == u8.i64 (((rows - 1) * 1000 + j) % 251)) (iota 1000)

-- ==
-- entry: scattered
-- compiled input { 2147484000i64 } output { 7u8 }

entry scattered n = (opaque (scatter (replicate n 0u8) [n - 1, n] [7, 9]))[n - 1]
