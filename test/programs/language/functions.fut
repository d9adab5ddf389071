-- Function values, recursion, calls that are not inlined, and constants.

def table = map (\i -> i * i) (iota 5)

def gcd (a: i32) (b: i32) : i32 = if b == 0 then a else gcd b (a % b)

-- ==
-- entry: divisor
-- input { 84 36 } output { 12 }
entry divisor = gcd

def sum_to (f: i64 -> i64) (n: i64) : i64 = if n == 0 then table[1] else sum_to f (n - 1) + f (n - 1)

-- The recursive function needs a constant, and an array that its argument captures.
-- ==
-- entry: captured
-- input { [10i64, 20i64, 30i64] 3i64 } output { 66i64 }
-- input { [10i64, 20i64, 30i64] 4i64 } error: Index \[3\] out of bounds
entry captured (xs: []i64) (n: i64) = sum_to (\i -> xs[i] + table[i]) n

#[noinline]
def bump [n] (xs: *[n]i32) (i: i64) : *[n]i32 = xs with [i] = xs[i] + 1

-- ==
-- entry: consuming
-- input { [0, 0, 0] } output { [2, 0, 1] }
entry consuming (xs: *[]i32) = bump (bump (bump xs 0) 2) 0

def scaled (k: i32) = {up = (* k), down = (/ k)}

-- ==
-- entry: fields
-- input { 3 7 } output { 6 }
-- input { 0 7 } error: division by zero
entry fields (k: i32) (x: i32) = x |> ((scaled k).down >-> (scaled k).up)

module type monoid = {type t val zero : t val add : t -> t -> t}

module twice (M: monoid) = {
  type t = (M.t, M.t)
  def zero = (M.zero, M.zero)
  def add (a, b) (c, d) = (M.add a c, M.add b d)
}

module sums = twice {type t = i32 def zero = 0i32 def add = (i32.+)}

-- ==
-- entry: modular
-- input { [1, 2, 3] } output { 6 14 }
entry modular (xs: []i32) = reduce sums.add sums.zero (map (\x -> (x, x * x)) xs)

-- ==
-- entry: unfinished
-- input { 1 } output { 1 }
-- input { 0 } error: hole
entry unfinished (x: i32) : i32 = if x > 0 then x else ??? (+ 1i32) x

def sort [n] 't (before: t -> t -> bool) (xs: [n]t) : [n]t =
  if n <= 1
  then xs
  else let (low, high) = partition (`before` xs[0]) (tail xs)
       in sized n (sort before low ++ [xs[0]] ++ sort before high)

-- ==
-- entry: sorted
-- input { 1i64 [[1, 5], [2, 3], [3, 4]] } output { [[2, 3], [3, 4], [1, 5]] }
entry sorted (key: i64) (xss: [][]i32) = sort (\a b -> a[key] < b[key]) xss

module source (P: {type t val start : t}) = {
  def get (_: i64) = P.start
  def either (c: bool) (x: P.t) = if c then P.start else x

  #[noinline]
  def fetch (_: i64) = P.start
}

module squares = source {type t = [5]i64 def start = table}

def held = const (iota 2)

#[noinline]
def marked (i: i64) = squares.get i with [i] = 7

-- A function may hand out a constant, and its caller may update the result. The constant stays as it was.
-- ==
-- entry: handed
-- input { 1i64 } output { 7i64 7i64 7i64 7i64 7i64 1i64 1i64 }
entry handed (i: i64) =
  let total (xs: *[]i64) = (loop xs for j < i do xs with [j + 1] = 7)[i]
  let a = total (squares.get i)
  let b = total (squares.fetch i)
  let c = total (squares.either (i > 0) (iota 5))
  let d = (marked i)[i]
  let e = total (held ())
  in (a, b, c, d, e, table[i], (held ())[i])
