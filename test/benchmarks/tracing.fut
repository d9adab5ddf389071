-- Work for `tracing.ts`. Each entry point repeats a kernel on `n` elements.

def ramp (n: i64) = tabulate n (\i -> f32.i64 (i % 1024) / 1024)

entry stream (n: i64) (rounds: i32) =
  (loop xs = ramp n for _i < rounds do map (\x -> 0.5 * x + 1) xs)[0]

entry stencil (n: i64) (rounds: i32) =
  (loop xs = ramp n for _i < rounds do map2 (+) xs (rotate 1 xs))[0]

entry arithmetic (n: i64) (rounds: i32) =
  (loop xs = ramp n for _i < rounds do map (\x -> loop y = x for _j < 200 do y * y * 0.25 + x) xs)[0]

entry prefix (n: i64) (rounds: i32) =
  (loop xs = ramp n for _i < rounds do scan f32.max 0 xs)[0]

-- The host reads a value in every round.
entry converge (n: i64) (rounds: i32) =
  let xs = loop xs = ramp n while xs[0] < f32.i32 rounds do map (+ 1) (rotate 1024 xs)
  in xs[1]
