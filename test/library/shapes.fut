-- What `host.c` calls.

type point = {x: f32, y: f32}
type~ cloud = {points: []point, label: u8}
type figure [n] = #dot point | #path ([n]i32) | #marks ([n]bool) | #nothing

def primes : [4]i32 = [2, 3, 5, 7]

-- | Moves every point.
#[note(kept)]
entry shift (by: point) (c: cloud) : cloud =
  c with points = map (\p -> {x = p.x + by.x, y = p.y + by.y}) c.points

entry extent [n] (f: figure [n]) : i64 =
  match f
  case #path xs -> i64.i32 (i32.sum xs)
  case _ -> n

entry gather (xs: []i32) (places: []i64) : []i32 =
  let doubled = scan (+) 0 xs
  in map (\i -> doubled[i] * primes[i % 4]) places

entry twins (n: i64) : ([]i32, []i32) = (replicate n 1, replicate n 1)

entry bump (pair: *([]i32, []i32)) : ([]i32, []i32) =
  let (a, b) = pair
  in (a with [0] = 9, b)

entry middle (xs: []f16) : (f16, []f16) = (xs[0] + 1, xs[1:-1 + length xs])

entry huge (n: i64) : []i64 = iota n

entry tuned (x: i64) : i64 = #[param(step)] x

def squares = scan (+) 0 (map (\i -> 2 * i32.i64 i + 1) (iota 4))
def odd = filter (\x -> x % 2 == 1) squares[1:]

entry table : []i32 = odd

entry overwritten (i: i64) : []i32 =
  let fresh (_: ()) = copy squares
  in fresh () with [i] = odd[0]

entry cleared (xs: *[]i32) : []i32 = xs with [0] = 0

entry reversed (xs: *[]i32) (ys: []i32) : []i32 =
  loop xs for i < length xs do xs with [i] = ys[length ys - 1 - i]
