-- Low occupancy: a thread keeps 192 minima in registers while it waits on a long chain of operations.
-- Each seed stands for 16 items, which are slow to make. Its signature is the least of their hashes, in 192 ways.
-- ==
-- entry: slow repaired
-- random input { [500000]f32 }
-- nobench input { [1f32] } auto output

def item (seed: f32) (at: i64) = f32.to_bits (loop x = seed for _round < 200 do f32.sqrt (x + seed + f32.i64 at))

def hash (way: u32) (item: u32) = item * (2 * way + 1)

def four x = (x, x, x, x)
def each f (way: u32) (a, b, c, d) = (f (4 * way) a, f (4 * way + 1) b, f (4 * way + 2) c, f (4 * way + 3) d)
def all f (a, b, c, d) : u32 = f a + f b + f c + f d

entry slow (seeds: []f32) =
  map (\seed ->
         let none = four (four (four u32.highest))
         let (a, b, c) =
           loop (a, b, c) = (none, none, none) for at < 16 do
             let item = item seed at
             let lower = each (each (each (\way least -> u32.min least (hash way item))))
             in (lower 0 a, lower 1 b, lower 2 c)
         let sum = all (all (all id))
         in sum a + sum b + sum c)
      seeds

entry repaired (seeds: []f32) =
  let items = #[opaque] tabulate 16 (\at -> map (\seed -> item seed at) seeds)
  in map (\own ->
            loop sum = 0 for way < 192 do
              sum + (#[unroll] loop least = u32.highest for at < 16 do u32.min least (hash (u32.i32 way) own[at])))
         (transpose items)
