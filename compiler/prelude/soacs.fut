-- | Parallel operations that take a function.
--
-- An operator given to a reduction, scan or histogram must be *associative*, as its applications may be grouped in any
-- way, and `ne` must be *neutral*: combining it with a value, on either side, gives that value. Where the operator
-- must also be *commutative*, its operands may be swapped. Otherwise the result is unspecified.

import "zip"
import "array"

-- | Applies `f` to every element.
def map 'a [n] 'x (f: a -> x) (as: [n]a) : *[n]x = intrinsics.map f as

-- | Another name for `map`.
def map1 'a [n] 'x (f: a -> x) (as: [n]a) : *[n]x = intrinsics.map f as

-- | Applies `f` to the elements at each position of two arrays.
def map2 'a 'b [n] 'x (f: a -> b -> x) (as: [n]a) (bs: [n]b) : *[n]x =
  intrinsics.map (\(a, b) -> f a b) (intrinsics.zip as bs)

-- | Applies `f` to the elements at each position of three arrays.
def map3 'a 'b 'c [n] 'x (f: a -> b -> c -> x) (as: [n]a) (bs: [n]b) (cs: [n]c) : *[n]x =
  intrinsics.map (\(a, b, c) -> f a b c) (intrinsics.zip3 as bs cs)

-- | Applies `f` to the elements at each position of four arrays.
def map4 'a 'b 'c 'd [n] 'x (f: a -> b -> c -> d -> x) (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) : *[n]x =
  intrinsics.map (\(a, b, c, d) -> f a b c d) (intrinsics.zip4 as bs cs ds)

-- | Applies `f` to the elements at each position of five arrays.
def map5 'a 'b 'c 'd 'e [n] 'x
         (f: a -> b -> c -> d -> e -> x)
         (as: [n]a) (bs: [n]b) (cs: [n]c) (ds: [n]d) (es: [n]e) : *[n]x =
  intrinsics.map (\(a, b, c, d, e) -> f a b c d e) (intrinsics.zip5 as bs cs ds es)

-- | Combines all elements with `op`. An empty array gives `ne`.
def reduce [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : a = intrinsics.reduce op ne as

-- | `reduce` for a commutative operator, which can be faster. Built-in operators such as `+` need not be declared so.
def reduce_comm [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : a = intrinsics.reduce_comm op ne as

-- | Combines each `as[j]` into `dest[is[j]]` with the commutative `f`, in place. Indices out of bounds are ignored.
def reduce_by_index 'a [k] [n] (dest: *[k]a) (f: a -> a -> a) (ne: a) (is: [n]i64) (as: [n]a) : *[k]a =
  intrinsics.hist dest f ne is as

-- | `reduce_by_index` into a two-dimensional array.
def reduce_by_index_2d 'a [k] [n] [m]
                       (dest: *[k][m]a) (f: a -> a -> a) (ne: a) (is: [n](i64, i64)) (as: [n]a) : *[k][m]a =
  intrinsics.hist dest f ne is as

-- | `reduce_by_index` into a three-dimensional array.
def reduce_by_index_3d 'a [k] [n] [m] [l]
                       (dest: *[k][m][l]a) (f: a -> a -> a) (ne: a) (is: [n](i64, i64, i64)) (as: [n]a) : *[k][m][l]a =
  intrinsics.hist dest f ne is as

-- | A histogram of `k` bins that start as `ne`: `reduce_by_index` into a new array.
def hist 'a [n] (op: a -> a -> a) (ne: a) (k: i64) (is: [n]i64) (as: [n]a) : *[k]a =
  intrinsics.hist (replicate k ne) op ne is as

-- | Element `i` of the result combines the elements up to and including `as[i]`.
def scan [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : *[n]a = intrinsics.scan op ne as

-- | Element `i` of the result combines the elements before `as[i]`, so the first is `ne`.
def exscan [n] 'a (op: a -> a -> a) (ne: a) (as: [n]a) : *[n]a =
  scan op ne (tabulate n (\i -> if i == 0 then ne else #[unsafe] as[i - 1]))

-- | Whether `f` holds for every element.
def all [n] 'a (f: a -> bool) (as: [n]a) : bool = and (map f as)

-- | Whether `f` holds for some element.
def any [n] 'a (f: a -> bool) (as: [n]a) : bool = or (map f as)

-- | Writes each `vs[j]` to `dest[is[j]]`, in place. Indices out of bounds are ignored. Where an index occurs twice with
-- different values, the result is unspecified.
def scatter 't [k] [n] (dest: *[k]t) (is: [n]i64) (vs: [n]t) : *[k]t = intrinsics.scatter dest is vs

-- | `scatter` into a two-dimensional array.
def scatter_2d 't [k] [n] [l] (dest: *[k][n]t) (is: [l](i64, i64)) (vs: [l]t) : *[k][n]t =
  intrinsics.scatter dest is vs

-- | `scatter` into a three-dimensional array.
def scatter_3d 't [k] [n] [o] [l] (dest: *[k][n][o]t) (is: [l](i64, i64, i64)) (vs: [l]t) : *[k][n][o]t =
  intrinsics.scatter dest is vs

-- | `scatter` into a new array of `k` copies of `x`.
def spread 't [n] (k: i64) (x: t) (is: [n]i64) (vs: [n]t) : *[k]t = intrinsics.scatter (replicate k x) is vs

-- | The elements for which `p` holds, in their order.
def filter [n] 'a (p: a -> bool) (as: [n]a) : *[]a = intrinsics.filter p as

-- | The elements for which `p` holds, and the others, each in their order.
def partition [n] 'a (p: a -> bool) (as: [n]a) : ?[k].([k]a, [n - k]a) = intrinsics.partition p as

-- | The elements for which `p1` holds, those of the rest for which `p2` holds, and the others.
def partition2 [n] 'a (p1: a -> bool) (p2: a -> bool) (as: [n]a) : ?[k][l].([k]a, [l]a, [n - k - l]a) =
  intrinsics.partition2 p1 p2 as

-- | Maps a function that gives a segment of any length and one more value. The results are the length of each segment,
-- a flag that marks the first element of each, the offset of each, all segments joined, and the other values.
def flatmap [n] 'a 'b 'c (f: a -> ?[k].([k]b, c)) (as: [n]a) : ?[m].([n]i64, [m]bool, [n]i64, [m]b, [n]c) =
  let (lengths, others) = unzip (map (\a -> let (segment, other) = f a in (length segment, other)) as)
  let ends = scan (+) 0 lengths
  let offsets = map2 (-) ends lengths
  let m = if n == 0 then 0 else last ends
  let flags = spread m false offsets (replicate n true)
  in (lengths, flags, offsets, intrinsics.segments m offsets (\a -> (f a).0) as, others)

-- | `flatmap` for a function that gives only a segment.
def flatmap' [n] 'a 'b (f: a -> ?[k].[k]b) (as: [n]a) : ?[m].([n]i64, [m]bool, [n]i64, [m]b) =
  let (lengths, flags, offsets, joined, _) = flatmap (\a -> (f a, ())) as
  in (lengths, flags, offsets, joined)
