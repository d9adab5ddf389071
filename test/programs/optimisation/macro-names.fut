-- Generated variables are numbered, and `M_PI_2` is a macro of OpenCL C.
-- ==
-- input { [1f32, 4] } output { [8f32, 80] }

def main (xs: []f32) =
  map (\x -> let M_PI = f32.sqrt x let M_PI = M_PI * M_PI + x in M_PI * M_PI + 4 * x) xs
