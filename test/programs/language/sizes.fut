-- Sizes that come from types, from values, and from loops.

-- ==
-- entry: paired
-- input { [1, 2] [3, 4] } output { [3, 8] }
-- input { [1, 2] [3] } error: argument ys has size 1, which does not match n = 2
entry paired [n] (xs: [n]i32) (ys: [n]i32) = map2 (*) xs ys

-- ==
-- entry: fenced
-- input { 2i64 [1, 2, 3] } output { [2, 3] }
-- input { 2i64 [1, 2] } error: invalid sizes
entry fenced (n: i64) (posts: [n + 1]i32) = tail posts

def width (xs: []i64) = loop sum = 0 for x in xs do sum + x

-- With no rows, only the type tells how long they are.
-- ==
-- entry: rows
-- input { [1i64, 2i64] [7] } output { [[7, 7, 7]] }
-- input { [1i64, 2i64] empty([0]i32) } output { empty([0][3]i32) }
entry rows (parts: []i64) (xs: []i32) = map (\x -> replicate (width parts) x) xs

def nothing_like 't (_: t) : [0]t = []

#[noinline]
def nothing_called 't (_: t) : [0]t = []

-- ==
-- entry: empties
-- input { [1, 2, 3] } output { empty([0][3]i32) empty([0][6]i32) }
entry empties (xs: []i32) = (nothing_like xs, nothing_called (xs ++ xs))

-- ==
-- entry: doubling
-- input { 0 } output { [1] [true] }
-- input { 2 } output { [1, 1, 1, 1] [true, true, true, true] }
entry doubling (k: i32) = unzip (loop xs = [(1i32, true)] for _i < k do xs ++ xs)

-- ==
-- entry: halves
-- input { 1i64 2i64 [1, 2, 3] } output { [1] [2, 3] }
entry halves (n: i64) (m: i64) (xs: []i32) = split (xs :> [n + m]i32)

module bag : {
  type~ t
  val none : () -> t
  val add : i32 -> t -> t
  val items : t -> []i32
} = {
  type~ t = ?[n].[n]i32
  def none () : t = []
  def add x (xs: t) : t = xs ++ [x]
  def items (xs: t) = xs
}

-- ==
-- entry: hidden
-- input { [3, -1, 4] } output { [3, 4] }
entry hidden (xs: []i32) = bag.items (loop all = bag.none () for x in xs do if x < 0 then all else bag.add x all)

-- ==
-- entry: negative
-- input { -1i64 } error: Range 0..1..<-1 is invalid
entry negative (n: i64) = replicate n 0i32

-- The size in the type of `row` mentions an array that is gone by the time that the `map` needs it.
-- ==
-- entry: outlived
-- input { [3i64, 1i64] } output { [[0i64, 1i64, 2i64], [0i64, 1i64, 2i64]] [9i64, 1i64] }
entry outlived (xs: *[]i64) =
  let row = iota xs[0]
  let xs[0] = 9
  in (map (\_ -> row) xs, xs)

def zeros [n] : [n]i32 = replicate n 0

-- ==
-- entry: inferred
-- input { [1, 2, 3] } output { [2, 3] [3, 4] }
entry inferred (xs: []i32) =
  let ys = filter (> 1) xs
  in (map2 (+) ys zeros, map2 (+) (rep 1) ys)

-- What is marked as not mattering cannot fail, and keeps its sizes.
-- ==
-- entry: unspecified
-- input { empty([0]i32) } output { 2i64 0i64 }
-- input { [4, -4] } output { 2i64 1i64 }
entry unspecified (xs: []i32) =
  (length (replicate 2 (#[blank] xs[0])), length (#[scratch] filter (> 0) xs))
