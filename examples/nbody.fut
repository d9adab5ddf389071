-- All-pairs gravity: bound by arithmetic.
-- ==
-- random input { [2000]f32 [2000]f32 [2000]f32 [2000]f32 } auto output
-- nobench input { [0f32, 1f32] [0f32, 0f32] [0f32, 0f32] [1f32, 2f32] }
-- output { [1.9703703f32, 0.98518515f32] }

type vec = (f32, f32, f32)

def add ((a, b, c): vec) ((x, y, z): vec) : vec = (a + x, b + y, c + z)

def pull ((px, py, pz): vec) ((qx, qy, qz): vec) (mass: f32) : vec =
  let (dx, dy, dz) = (qx - px, qy - py, qz - pz)
  let inverse = 1 / f32.sqrt (dx * dx + dy * dy + dz * dz + 0.01)
  let scale = mass * inverse * inverse * inverse
  in (dx * scale, dy * scale, dz * scale)

def main [n] (xs: [n]f32) (ys: [n]f32) (zs: [n]f32) (masses: [n]f32) =
  let bodies = zip3 xs ys zs
  in map (\p -> reduce_comm add (0, 0, 0) (map2 (pull p) bodies masses)) bodies
     |> map (\(x, y, z) -> f32.sqrt (x * x + y * y + z * z))
