-- Largest sum of a contiguous run: a reduction over tuples whose operator does not commute.
-- ==
-- random input { [1000000]i32 }
-- nobench input { [2, -3, 4, -1, 2, 1, -5, 4] }
-- output { 6 }

type span = {best: i32, prefix: i32, suffix: i32, total: i32}

def join (a: span) (b: span) : span =
  { best = i32.max (i32.max a.best b.best) (a.suffix + b.prefix)
  , prefix = i32.max a.prefix (a.total + b.prefix)
  , suffix = i32.max b.suffix (b.total + a.suffix)
  , total = a.total + b.total }

def single (x: i32) : span =
  let gain = i32.max x 0 in {best = gain, prefix = gain, suffix = gain, total = x}

def main (xs: []i32) = (reduce join (single 0) (map single xs)).best
