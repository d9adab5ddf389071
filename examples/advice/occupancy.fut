-- Low occupancy: a thread keeps 192 minima in registers while it waits on a long chain of operations.
-- Each seed stands for 16 items, which are slow to make. Its signature is the least of their hashes, in 192 ways.
-- ==
-- entry: slow repaired
-- random input { [500000]u32 }
-- nobench input { [1u32] } auto output

def next (item: u32) = loop x = item for _round < 400 do (x ^ x >> 15) * 2246822519 + 1

def hash (way: u32) (item: u32) = item * (2 * way + 1)

def four x = (x, x, x, x)
def each f (way: u32) (a, b, c, d) = (f (4 * way) a, f (4 * way + 1) b, f (4 * way + 2) c, f (4 * way + 3) d)
def all f (a, b, c, d) : u32 = f a + f b + f c + f d

entry slow (seeds: []u32) =
  map (\seed ->
         let none = four (four (four u32.highest))
         let (_, a, b, c) =
           loop (item, a, b, c) = (seed, none, none, none) for _item < 16 do
             let item = next item
             let lower = each (each (each (\way least -> u32.min least (hash way item))))
             in (item, lower 0 a, lower 1 b, lower 2 c)
         let sum = all (all (all id))
         in sum a + sum b + sum c)
      seeds

entry repaired (seeds: []u32) =
  map (\seed ->
         let (_, items) =
           #[unroll]
           loop (item, items) = (seed, replicate 16 0) for at < 16 do
             let item = next item
             in (item, items with [at] = item)
         in loop sum = 0 for way < 192 do
              sum + (#[unroll] loop least = u32.highest for at < 16 do u32.min least (hash (u32.i32 way) items[at])))
      seeds
