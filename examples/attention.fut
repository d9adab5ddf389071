-- Scaled dot-product attention, one head per outer element.
-- ==
-- random input { [4][128][32]f32 [4][128][32]f32 [4][128][32]f32 } auto output
-- nobench input { [[[0f32], [0f32]]] [[[1f32], [2f32]]] [[[2f32], [4f32]]] }
-- output { [[[3f32], [3f32]]] }

def dot xs ys = f32.sum (map2 (*) xs ys)

def attend [n] [d] (q: [n][d]f32) (k: [n][d]f32) (v: [n][d]f32) : [n][d]f32 =
  map (\query ->
         let scores = map (\key -> dot query key / f32.sqrt (f32.i64 d)) k
         let top = f32.maximum scores
         let weights = map (\s -> f32.exp (s - top)) scores
         let total = f32.sum weights
         in map (\column -> dot weights column / total) (transpose v))
      q

def main (qs: [][][]f32) (ks: [][][]f32) (vs: [][][]f32) = map3 attend qs ks vs
