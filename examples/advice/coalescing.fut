-- Uncoalesced access: each thread takes a stretch of its own, so neighbouring threads read far apart.
-- ==
-- entry: slow repaired
-- random input { 131072i64 [16777216]i32 }
-- nobench input { 2i64 [1, 9, 4, 2] } output { 9 }

entry slow [n] (parts: i64) (xs: [n]i32) =
  let size = n / parts
  in i32.maximum (#[opaque] tabulate parts (\part -> loop most = 0 for j < size do i32.max most xs[part * size + j]))

entry repaired [n] (parts: i64) (xs: [n]i32) =
  let size = n / parts
  in i32.maximum (#[opaque] tabulate parts (\part -> loop most = 0 for j < size do i32.max most xs[j * parts + part]))
