-- Sum types, records and equality.

type shape [n] = #point | #circle f32 | #path ([n]f32)

def extent [n] (s: shape [n]) : f32 =
  match s
  case #point -> 0
  case #circle 1 -> -1
  case #circle r -> 2 * r
  case #path xs -> f32.sum xs

def pick [n] (xs: [n]f32) (k: i32) : shape [n] =
  if k == 0 then #point else if k < 0 then #path xs else #circle (f32.i32 k)

-- ==
-- entry: extents
-- input { [1f32, 2f32] [0, 1, 4, -1] } output { [0f32, -1f32, 8f32, 3f32] }
entry extents (xs: []f32) (ks: []i32) = map extent (map (pick xs) ks)

-- Only the payload of the constructor in use is compared.
-- ==
-- entry: same
-- input { [1f32] [2f32] [0, 3] } output { true }
-- input { [1f32] [2f32] [0, -1] } output { false }
-- input { [1f32] [1f32] [0, -1] } output { true }
-- input { [f32.nan] [f32.nan] [-1] } output { false }
entry same [n] (xs: [n]f32) (ys: [n]f32) (ks: []i32) = map (pick xs) ks == map (pick ys) ks

-- ==
-- entry: nested
-- input { 1 2 } output { 1 7 }
entry nested (a: i32) (b: i32) =
  let r = {z = a, inner = {y = b, x = ()}} with inner.y = 7
  in (r.z, r.inner.y)

-- ==
-- entry: units
-- input { 3i64 } output { 6i64 }
entry units (n: i64) = length (replicate n () ++ map (\_ -> ()) (iota n))

type^ rule = #by (i32 -> i32) | #always i32

#[noinline]
def follow (r: rule) (x: i32) = match r case #by f -> f x case #always y -> y

-- ==
-- entry: rules
-- input { 2 } output { 4 7 }
entry rules (x: i32) = (follow (#by (+ x)) x, follow (#always 7) x)

-- ==
-- entry: deep
-- input { 1i64 } output { [[1, 2], [3, 9]] [5, 6] }
-- input { 2i64 } error: Index \[2\] out of bounds
entry deep (i: i64) =
  let rs = [{v = [1i32, 2], w = 5i32}, {v = [3, 4], w = 6}] with [i].v[1] = 9
  in (map (.v) rs, map (.w) rs)
