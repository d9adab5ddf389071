-- Rows so short that several share a warp, and rows that stay in shared memory while one thread works on them.
-- ==
-- entry: sums running normalised in_order recurrence trading
-- random input { [70][10]i32 } auto output
-- no_oclgrind compiled random input { [601][36]i32 } auto output
-- no_oclgrind compiled random input { [9][301]i32 } auto output

-- ==
-- entry: running counts
-- no_oclgrind compiled random input { [3][20003]i32 } auto output

-- ==
-- entry: checked
-- input { 300i64 -1i64 } output { 468000i64 }
-- input { 300i64 217i64 } error: out of bounds

entry sums (a: [][]i32) = map i32.sum a

entry running (a: [][]i32) = map (scan (+) 0) a

entry counts (a: [][]i32) =
  map (\row ->
         map (\x -> (i64.bool (x > 0), i32.bool (x % 3 == 0), i8.i32 (x & 1))) row
         |> scan (\(a, b, c) (x, y, z) -> (a + x, b + y, c + z)) (0, 0, 0)
         |> map (\(a, b, c) -> a * 7 + i64.i32 b * 3 + i64.i8 c))
      a

entry normalised (a: [][]i32) = map (\row -> let top = i32.maximum row in scan (^) 0 (map (top -) row)) a

entry in_order (a: [][]i32) =
  map (\row -> (reduce (\(a, b) (c, d) -> (a * c, b * c + d)) (1, 0) (map (\x -> (x | 1, x)) row)).1) a

entry recurrence [m] (a: [][m]i32) =
  map (\row -> loop ys = map (+ 1) row for i in 1..<m do ys with [i] = ys[i] + 3 * ys[i - 1]) a

entry trading [m] (a: [][m]i32) =
  map (\row ->
         let (result, _) =
           loop (from: *[m]i32, to: *[m]i32) = (copy row, copy row)
           for step < 3 do
             let next = scatter to (tabulate m (\i -> (i + step + 1) % m)) (map2 (+) from (reverse from))
             in (next, from)
         in result)
      a

entry checked (n: i64) (bad: i64) =
  let table = opaque (iota 40)
  in tabulate n (\i ->
                   let picks = tabulate 40 (\j -> table[if i == bad && j == 7 then 99 else j])
                   let top = i64.maximum picks
                   in i64.sum (map2 (\a b -> a + b + top - 39) picks (reverse picks)))
     |> i64.sum

-- ==
-- entry: eliminated switched
-- compiled random input { [5][16][16]i32 } auto output

entry eliminated (a: [][16][16]i32) =
  map (\square ->
         loop m = copy square
         for i < 15 do
           let column = tabulate 16 (\j -> m[j, i] + m[j, i + 1] * m[i, j])
           in m with [:, i + 1] = column)
      a

entry switched (a: [][16][16]i32) =
  map (map (\(row: [16]i32) : [16]i32 ->
              loop ys: [16]i32 = copy row
              for step < 3 do
                tabulate 16 (\i -> if step == 0 then ys[15 - i] else if step == 1 then ys[i] * row[i] else ys[i] - row[15 - i])))
      a
