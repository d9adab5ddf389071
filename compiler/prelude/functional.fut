-- | Ways to apply and combine functions.

-- | `x |> f` is `f x`, so that a pipeline reads from left to right.
def (|>) '^a '^b (x: a) (f: a -> b) : b = f x

-- | `f <| x` is `f x`. `f` is evaluated first, so its type cannot mention a size that `x` computes.
def (<|) '^a '^b (f: a -> b) (x: a) : b = f x

-- | First `f`, then `g`. The result of `f` cannot have an unknown size.
def (>->) '^a '^b '^c (f: a -> b) (g: b -> c) (x: a) : c = g (f x)

-- | `g` after `f`. The result of `f` cannot have an unknown size.
def (<-<) '^a '^b '^c (g: b -> c) (f: a -> b) (x: a) : c = g (f x)

-- | `f` with its two arguments swapped.
def flip '^a '^b '^c (f: a -> b -> c) (b: b) (a: a) : c = f a b

-- | Passes two arguments to `f` as a pair.
def curry '^a '^b '^c (f: (a, b) -> c) (a: a) (b: b) : c = f (a, b)

-- | Passes a pair to `f` as two arguments.
def uncurry '^a '^b '^c (f: a -> b -> c) (a: a, b: b) : c = f a b

-- | Gives its first argument and ignores the second.
def const '^a '^b (x: a) (_: b) : a = x

-- | Gives its argument.
def id '^a (x: a) : a = x

-- | Applies `f` to `x`, `n` times over.
def iterate 'a (n: i32) (f: a -> a) (x: a) : a = loop x for _i < n do f x

-- | The first of `x`, `f x`, `f (f x)` and so on for which `p` holds.
def iterate_until 'a (p: a -> bool) (f: a -> a) (x: a) : a = loop x while !(p x) do f x

-- | The first of `x`, `f x`, `f (f x)` and so on for which `p` does not hold.
def iterate_while 'a (p: a -> bool) (f: a -> a) (x: a) : a = loop x while p x do f x
