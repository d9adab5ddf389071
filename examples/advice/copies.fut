-- An inserted copy: `reverse` is free where it is read, but a loop must carry a dense array.
-- ==
-- entry: slow repaired
-- random input { 30i32 [16000000]i32 }
-- nobench input { 2 [1, 2, 3] } output { [10, 9, 6] }

entry slow (rounds: i32) (xs: []i32) = iterate rounds (\xs -> reverse (scan (+) 0 xs)) xs

entry repaired (rounds: i32) (xs: []i32) =
  reverse (iterate (rounds - 1) (\xs -> scan (+) 0 (reverse xs)) (scan (+) 0 xs))
