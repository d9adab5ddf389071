-- | Making and rearranging arrays. A function that is said to give a view takes constant time.

-- | How many elements, or rows, an array has.
def length [n] 't (_: [n]t) : i64 = n

-- | Whether the length is zero.
def null [n] 't (_: [n]t) : bool = n == 0

-- | The element at index 0. Fails on an empty array.
def head [n] 't (x: [n]t) : t = x[0]

-- | The element at the highest index. Fails on an empty array.
def last [n] 't (x: [n]t) : t = x[n - 1]

-- | A view without the first element.
def tail [n] 't (x: [n]t) : [n - 1]t = x[1:] :> [n - 1]t

-- | A view without the last element.
def init [n] 't (x: [n]t) : [n - 1]t = x[0:n - 1] :> [n - 1]t

-- | A view of the first `i` elements.
def take [n] 't (i: i64) (x: [n]t) : [i]t = x[0:i] :> [i]t

-- | A view without the first `i` elements.
def drop [n] 't (i: i64) (x: [n]t) : [n - i]t = x[i:] :> [n - i]t

-- | The same array, with `n` as the size in its type. Fails if that is not its length.
def sized [m] 't (n: i64) (xs: [m]t) : [n]t = xs :> [n]t

-- | Views of the first `n` elements and of the other `m`.
def split [n] [m] 't (xs: [n + m]t) : ([n]t, [m]t) = (take n xs, drop n xs :> [m]t)

-- | A view from the last element to the first.
def reverse [n] 't (x: [n]t) : [n]t = intrinsics.reverse x

-- | A new array with the elements of `xs` and then those of `ys`.
def (++) [n] [m] 't (xs: [n]t) (ys: [m]t) : *[n + m]t = intrinsics.concat xs ys

-- | Another name for `++`.
def concat [n] [m] 't (xs: [n]t) (ys: [m]t) : *[n + m]t = intrinsics.concat xs ys

-- | The integers from 0 to `n - 1`.
def iota (n: i64) : *[n]i64 = intrinsics.tabulate n (\i -> i)

-- | The indices at which an array has elements.
def indices [n] 't (_: [n]t) : *[n]i64 = iota n

-- | Element `i` of the result is `a[(i + r) % n]`. `r` may be negative.
def rotate [n] 't (r: i64) (a: [n]t) : *[n]t = intrinsics.rotate r a

-- | `n` copies of `x`.
def replicate 't (n: i64) (x: t) : *[n]t = intrinsics.tabulate n (\_ -> x)

-- | As many copies of `x` as the context needs.
def rep 't [n] (x: t) : *[n]t = replicate n x

-- | An equal value that shares no memory with any other.
def copy 't (a: t) : *t = intrinsics.copy a

-- | A copy that really is written to memory, in row-major order.
def manifest 't (a: t) : *t = intrinsics.manifest a

-- | A view of the rows, one after another.
def flatten [n] [m] 't (xs: [n][m]t) : [n * m]t = intrinsics.flatten xs

-- | A view that joins three dimensions into one.
def flatten_3d [n] [m] [l] 't (xs: [n][m][l]t) : [n * m * l]t = flatten (flatten xs)

-- | A view that joins four dimensions into one.
def flatten_4d [n] [m] [l] [k] 't (xs: [n][m][l][k]t) : [n * m * l * k]t = flatten (flatten_3d xs)

-- | A view as `n` rows of `m` elements.
def unflatten 't [n] [m] (xs: [n * m]t) : [n][m]t = intrinsics.unflatten n m xs

-- | A view that cuts one dimension into three.
def unflatten_3d 't [n] [m] [l] (xs: [n * m * l]t) : [n][m][l]t = unflatten (unflatten xs)

-- | A view that cuts one dimension into four.
def unflatten_4d 't [n] [m] [l] [k] (xs: [n * m * l * k]t) : [n][m][l][k]t = unflatten (unflatten_3d xs)

-- | A view whose rows are the columns of `a`.
def transpose [n] [m] 't (a: [n][m]t) : [m][n]t = intrinsics.transpose a

-- | Whether no element is `false`.
def and [n] (xs: [n]bool) : bool = intrinsics.reduce (&&) true xs

-- | Whether some element is `true`.
def or [n] (xs: [n]bool) : bool = intrinsics.reduce (||) false xs

-- | Combines the elements into `acc` one at a time, from first to last. Not parallel.
def foldl [n] 'a 'b (f: a -> b -> a) (acc: a) (bs: [n]b) : a = loop acc for b in bs do f acc b

-- | Combines the elements into `acc` one at a time, from last to first. Not parallel.
def foldr [n] 'a 'b (f: b -> a -> a) (acc: a) (bs: [n]b) : a = loop acc for b in reverse bs do f b acc

-- | The array whose element `i` is `f i`, computed in parallel.
def tabulate 'a (n: i64) (f: i64 -> a) : *[n]a = intrinsics.tabulate n f

-- | The array whose element `[i, j]` is `f i j`, computed in parallel.
def tabulate_2d 'a (n: i64) (m: i64) (f: i64 -> i64 -> a) : *[n][m]a =
  let js = iota m
  in tabulate n (\i -> intrinsics.map (f i) js)

-- | The array whose element `[i, j, k]` is `f i j k`, computed in parallel.
def tabulate_3d 'a (n: i64) (m: i64) (o: i64) (f: i64 -> i64 -> i64 -> a) : *[n][m][o]a =
  let (js, ks) = (iota m, iota o)
  in tabulate n (\i -> intrinsics.map (\j -> intrinsics.map (f i j) ks) js)
