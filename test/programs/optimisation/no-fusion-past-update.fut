-- The map reads the array before it is overwritten, so it cannot move into the scatter or past the update.
-- ==
-- entry: scattered
-- input { [1, 2, 3, 4] } output { [40, 30, 20, 10] }

-- ==
-- entry: updated
-- input { [1, 2, 3, 4] } output { [109, 22, 33, 44] }

-- ==
-- entry: shifted
-- input { [1, 2, 3, 4] } output { [1, 1, 2, 3] }

entry scattered [n] (xs: *[n]i32) = let values = map (* 10) xs in scatter xs (reverse (iota n)) values
entry updated (xs: *[]i32) = let tens = map (* 10) xs let xs[0] = 99 in map2 (+) xs tens
entry shifted [n] (xs: *[n]i32) = let front = copy xs[:n - 1] in xs with [1:] = front
