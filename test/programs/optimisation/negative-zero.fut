-- A histogram into one known bin becomes a sum on a GPU, which must start from the histogram's own zero.
-- ==
-- input { [-0.0f32, -0.0] } output { [-1f32] }

def main (xs: []f32) = map (f32.copysign 1) (hist (+) (-0.0) 1 (map (const 0) xs) xs)
