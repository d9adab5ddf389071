-- Two reductions and a map per row.
-- ==
-- random input { [1000][500]f32 } auto output
-- nobench input { [[1f32, 1f32], [0f32, 1f32]] }
-- output { [[0.5f32, 0.5f32], [0.26894143f32, 0.7310586f32]] }

def main (a: [][]f32) =
  map (\row ->
         let top = f32.maximum row
         let es = map (\x -> f32.exp (x - top)) row
         let total = f32.sum es
         in map (/ total) es)
      a
