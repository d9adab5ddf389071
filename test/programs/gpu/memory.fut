-- Arrays inside kernels: updated in place, carried by loops, chosen by branches, and of sizes that vary.

-- ==
-- entry: in_place swapped chosen triangular irregular walked
-- random input { [0][4]i32 } auto output
-- random input { [300][5]i32 } auto output
-- random input { [3][70]i32 } auto output
-- no_oclgrind compiled random input { [300][70]i32 } auto output

entry in_place [m] (a: [][m]i32) =
  map (\row -> loop row = copy row for i in 1..<m do row with [i] = row[i] + 3 * row[i - 1]) a

entry swapped (a: [][]i32) =
  map (\row -> (loop (x, y) = (row, reverse row) for _i < 3 do (y, map2 (+) (rotate 1 x) y)).1) a

entry chosen (a: [][]i32) = map (\row -> if row[0] > 0 then scan (+) 0 row else reverse row) a

entry triangular [m] (a: [][m]i32) =
  map (\row -> tabulate m (\j -> let sums = scan (+) 0 row[:j] in i32.sum (map2 (*) sums (reverse sums)))) a[:i64.min 4 (length a)]

entry irregular (a: [][]i32) =
  map (\row -> let sums = scan (+) 0 (iota (i64.i32 row[0] % 9)) in i64.sum (map2 (*) sums (reverse sums))) a

entry walked [n] (a: [n][]i32) = loop column = map (.[0]) a for i < n do column with [i] = column[i] ^ column[i / 2]

-- A table of constants, which a CUDA kernel carries in its code.
-- ==
-- entry: tabled
-- input { [0i64, 3, 5] } output { [2.5f32, -1, 7] }
-- input { [6i64] } error: out of bounds

entry tabled (picks: []i64) = let table = [[2.5f32, 0, 4], [-1, 9, 7]] in map (\i -> table[i / 3, i % 3]) picks

-- Arrays of a fixed size that each thread keeps: on its stack if all index them alike, and else in shared memory.
-- ==
-- entry: recurrent tallied too_many_tallies
-- random input { [0]u32 } auto output
-- random input { [3]u32 } auto output
-- no_oclgrind compiled random input { [300]u32 } auto output

entry recurrent (seeds: []u32) =
  map (\seed ->
         let terms = loop terms = replicate 90 seed for i in 2..<90 do terms with [i] = terms[i / 2] * 3 + terms[i - 1]
         in terms[89])
      seeds

def tally (n: i64) (seed: u32) =
  let (counts, last, _) =
    loop (counts, last, state) = (replicate n 0u16, replicate 9 0f64, seed) for _draw < 30 do
      let at = i64.u32 (state >> 8) % n
      in (counts with [at] = counts[at] + 1, last with [at % 9] = f64.i64 at, state * 1664525 + 1013904223)
  in loop sum = 0 for i < n do sum * 3 + i64.u16 counts[i] + i64.f64 last[i % 9]

entry tallied = map (tally 101)
entry too_many_tallies = map (tally 700)
