-- Many small systems, each solved sequentially in place: needs coalescing and per-thread memory.
-- ==
-- random input { [4000][128]f32 [4000][128]f32 } auto output
-- nobench input { [[0f32, 0f32]] [[6f32, 9f32]] }
-- output { [[1f32, 2f32]] }

def solve [m] (diagonal: [m]f32) (rhs: [m]f32) : [m]f32 =
  let (d, y) =
    loop (d, y) = (map (+ 4) diagonal, copy rhs) for i in 1..<m do
      let w = 1 / d[i - 1]
      let (di, yi) = (d[i] - w, y[i] - w * y[i - 1])
      in (d with [i] = di, y with [i] = yi)
  let y[m - 1] = y[m - 1] / d[m - 1]
  in loop y for k in 2...m do
       let i = m - k
       in y with [i] = (y[i] - y[i + 1]) / d[i]

def main (diagonals: [][]f32) (rhss: [][]f32) = map2 solve diagonals rhss
