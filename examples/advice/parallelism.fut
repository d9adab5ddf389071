-- Too little parallelism: a `loop` takes the elements one by one, in a single thread.
-- ==
-- entry: slow repaired
-- random input { [1000000]i32 }
-- nobench input { [3, -4, 5] } output { 50 }

entry slow (xs: []i32) = loop sum = 0 for x in xs do sum + x * x

entry repaired (xs: []i32) = i32.sum (map (\x -> x * x) xs)
