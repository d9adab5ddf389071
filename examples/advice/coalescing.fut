-- Uncoalesced access: computed indices hide a transposition, so neighbouring threads read a whole row apart.
-- ==
-- entry: slow repaired
-- random input { [4096][4096]f32 }
-- nobench input { [[1f32, 2f32], [3f32, 4f32]] } output { [2f32, 6f32, 4f32, 8f32] }

entry slow [h] [w] (image: [h][w]f32) =
  let flat = flatten image
  in tabulate (w * h) (\k -> 2 * flat[k % h * w + k / h])

entry repaired (image: [][]f32) = flatten (map (map (2 *)) (transpose image))
