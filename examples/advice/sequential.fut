-- Too little parallelism: there are few rows, and `#[sequential]` gives each of them one thread.
-- ==
-- entry: slow repaired
-- random input { [64][100000]f32 }
-- nobench input { [[1f32, 9f32], [4f32, 2f32]] } output { [9f32, 4f32] }

entry slow (rows: [][]f32) = map (\row -> #[sequential] f32.maximum row) rows

entry repaired (rows: [][]f32) = map f32.maximum rows
