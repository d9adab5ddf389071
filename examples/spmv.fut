-- A sparse matrix in compressed rows times a vector. Row lengths come from the data.
-- ==
-- input { [2i64, 0i64, 1i64] [0u32, 2u32, 1u32] [1f32, 2f32, 3f32] [10f32, 20f32, 30f32] }
-- output { [70f32, 0f32, 30f32] }

def main [n] [z] (lengths: [n]i64) (picks: [z]u32) (values: [z]f32) (x: [n]f32) =
  let ends = scan (+) 0 lengths |> map (i64.min z)
  in tabulate n (\i ->
       let start = if i == 0 then 0 else ends[i - 1]
       in loop total = 0 for j in start..<ends[i] do
            total + values[j] * x[(i + i64.u32 (picks[j] & 1023)) % n])
