-- | What the compiler implements itself. The rest of the prelude is built on it.
--
-- Several types here are looser than what the operation accepts, so that one operation serves every primitive type or
-- every rank. The prelude gives them their exact types.

-- Scalars. Each type parameter stands for a primitive type.

val convert 'a 'b : a -> b
val bitcast 'a 'b : a -> b

val add 't : t -> t -> t
val sub 't : t -> t -> t
val mul 't : t -> t -> t
val div 't : t -> t -> t
val mod 't : t -> t -> t
val pow 't : t -> t -> t
val min 't : t -> t -> t
val max 't : t -> t -> t
val neg 't : t -> t
val abs 't : t -> t
val sgn 't : t -> t

val eq 't : t -> t -> bool
val ne 't : t -> t -> bool
val lt 't : t -> t -> bool
val le 't : t -> t -> bool

val quot 't : t -> t -> t
val rem 't : t -> t -> t
val and 't : t -> t -> t
val or 't : t -> t -> t
val xor 't : t -> t -> t
val not 't : t -> t
val shl 't : t -> t -> t
val ashr 't : t -> t -> t
val lshr 't : t -> t -> t
val mul_hi 't : t -> t -> t
val popc 't : t -> i32
val clz 't : t -> i32
val ctz 't : t -> i32

val sqrt 't : t -> t
val rsqrt 't : t -> t
val cbrt 't : t -> t
val exp 't : t -> t
val log 't : t -> t
val log2 't : t -> t
val log10 't : t -> t
val log1p 't : t -> t
val sin 't : t -> t
val cos 't : t -> t
val tan 't : t -> t
val sinpi 't : t -> t
val cospi 't : t -> t
val tanpi 't : t -> t
val asin 't : t -> t
val acos 't : t -> t
val atan 't : t -> t
val asinpi 't : t -> t
val acospi 't : t -> t
val atanpi 't : t -> t
val sinh 't : t -> t
val cosh 't : t -> t
val tanh 't : t -> t
val asinh 't : t -> t
val acosh 't : t -> t
val atanh 't : t -> t
val gamma 't : t -> t
val lgamma 't : t -> t
val erf 't : t -> t
val erfc 't : t -> t
val ceil 't : t -> t
val floor 't : t -> t
val trunc 't : t -> t
val round 't : t -> t
val atan2 't : t -> t -> t
val atan2pi 't : t -> t -> t
val hypot 't : t -> t -> t
val nextafter 't : t -> t -> t
val copysign 't : t -> t -> t
val mad 't : t -> t -> t -> t
val fma 't : t -> t -> t -> t
val ldexp 't : t -> i32 -> t
val isinf 't : t -> bool
val isnan 't : t -> bool

-- Views, which cost nothing.

val zip [n] 'a 'b : [n]a -> [n]b -> [n](a, b)
val zip3 [n] 'a 'b 'c : [n]a -> [n]b -> [n]c -> [n](a, b, c)
val zip4 [n] 'a 'b 'c 'd : [n]a -> [n]b -> [n]c -> [n]d -> [n](a, b, c, d)
val zip5 [n] 'a 'b 'c 'd 'e : [n]a -> [n]b -> [n]c -> [n]d -> [n]e -> [n](a, b, c, d, e)
val unzip [n] 'a 'b : [n](a, b) -> ([n]a, [n]b)
val unzip3 [n] 'a 'b 'c : [n](a, b, c) -> ([n]a, [n]b, [n]c)
val unzip4 [n] 'a 'b 'c 'd : [n](a, b, c, d) -> ([n]a, [n]b, [n]c, [n]d)
val unzip5 [n] 'a 'b 'c 'd 'e : [n](a, b, c, d, e) -> ([n]a, [n]b, [n]c, [n]d, [n]e)
val transpose [n] [m] 't : [n][m]t -> [m][n]t
val reverse [n] 't : [n]t -> [n]t
val flatten [n] [m] 't : [n][m]t -> [n * m]t
val unflatten [k] 't : (n: i64) -> (m: i64) -> [k]t -> [n][m]t

-- New arrays.

val copy 't : t -> *t
val manifest 't : t -> *t
val concat [n] [m] 't : [n]t -> [m]t -> *[n + m]t
val rotate [n] 't : i64 -> [n]t -> *[n]t
val tabulate 't : (n: i64) -> (i64 -> t) -> *[n]t
val map [n] 'a 't : (a -> t) -> [n]a -> *[n]t

val reduce [n] 't : (t -> t -> t) -> t -> [n]t -> t
val reduce_comm [n] 't : (t -> t -> t) -> t -> [n]t -> t
val scan [n] 't : (t -> t -> t) -> t -> [n]t -> *[n]t

-- `index` is `i64` or a tuple of them, and `array` has that many dimensions around `t`.
val scatter [n] 'array 'index 't : *array -> [n]index -> [n]t -> *array
val hist [n] 'array 'index 't : *array -> (t -> t -> t) -> t -> [n]index -> [n]t -> *array

val filter [n] 't : (t -> bool) -> [n]t -> ?[k].*[k]t
val partition [n] 't : (t -> bool) -> [n]t -> ?[k].([k]t, [n - k]t)
val partition2 [n] 't : (t -> bool) -> (t -> bool) -> [n]t -> ?[k][l].([k]t, [l]t, [n - k - l]t)

-- An array of length `m` that holds the function's result for each element at the matching offset.
val segments [n] 'a 't : (m: i64) -> [n]i64 -> (a -> ?[k].[k]t) -> [n]a -> *[m]t

-- Strided access to a one-dimensional array: an offset, then a count and a stride for each dimension. In an update, the
-- counts are the shape of the new values.

val flat_index_2d [n] 't : [n]t -> i64 -> (a: i64) -> i64 -> (b: i64) -> i64 -> [a][b]t
val flat_index_3d [n] 't : [n]t -> i64 -> (a: i64) -> i64 -> (b: i64) -> i64 -> (c: i64) -> i64 -> [a][b][c]t

val flat_index_4d [n] 't :
  [n]t -> i64 -> (a: i64) -> i64 -> (b: i64) -> i64 -> (c: i64) -> i64 -> (d: i64) -> i64 -> [a][b][c][d]t

val flat_update_2d [n] [a] [b] 't : *[n]t -> i64 -> i64 -> i64 -> [a][b]t -> *[n]t
val flat_update_3d [n] [a] [b] [c] 't : *[n]t -> i64 -> i64 -> i64 -> i64 -> [a][b][c]t -> *[n]t
val flat_update_4d [n] [a] [b] [c] [d] 't : *[n]t -> i64 -> i64 -> i64 -> i64 -> i64 -> [a][b][c][d]t -> *[n]t

-- Accumulators: write-only views of an array, which the iterations of a parallel loop share.

type acc 't

val scatter_stream [k] [n] 't 'a : *[k]t -> (*acc ([k]t) -> a -> acc ([k]t)) -> [n]a -> *[k]t
val hist_stream [k] [n] 't 'a : *[k]t -> (t -> t -> t) -> t -> (*acc ([k]t) -> a -> acc ([k]t)) -> [n]a -> *[k]t
val acc_write [k] 't : *acc ([k]t) -> i64 -> t -> *acc ([k]t)

-- Differentiation.

val jvp2 'a 'b : (a -> b) -> a -> a -> (b, b)
val vjp2 'a 'b : (a -> b) -> a -> b -> (b, a)
val with_vjp 'a 'b : (a -> b) -> (b -> b -> a) -> a -> b
