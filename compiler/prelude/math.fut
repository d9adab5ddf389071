-- | A module of operations for each primitive type, and the module types that they share.

-- | Conversions to `t`, each named after the type that it converts from.
--
-- `true` is 1 and `false` is 0, and every number but 0 is `true`. An integer that does not fit keeps its low bits. Only
-- from one signed type to another is the sign extended. A float is rounded towards zero to make an integer.
module type from_prim = {
  type t

  val i8 : i8 -> t
  val i16 : i16 -> t
  val i32 : i32 -> t
  val i64 : i64 -> t
  val u8 : u8 -> t
  val u16 : u16 -> t
  val u32 : u32 -> t
  val u64 : u64 -> t
  val f16 : f16 -> t
  val f32 : f32 -> t
  val f64 : f64 -> t
  val bool : bool -> t
}

-- | What integers and floats have in common.
module type numeric = {
  include from_prim

  val (+) : t -> t -> t
  val (-) : t -> t -> t
  val (*) : t -> t -> t
  val (/) : t -> t -> t
  val (%) : t -> t -> t
  val (**) : t -> t -> t

  val (==) : t -> t -> bool
  val (!=) : t -> t -> bool
  val (<) : t -> t -> bool
  val (<=) : t -> t -> bool
  val (>) : t -> t -> bool
  val (>=) : t -> t -> bool

  val to_i64 : t -> i64
  val neg : t -> t
  val abs : t -> t
  val max : t -> t -> t
  val min : t -> t -> t

  -- | -1 below zero, 1 above it, and otherwise 0.
  val sgn : t -> t

  -- | No value is greater. For floats it is infinity.
  val highest : t

  -- | No value is less. For floats it is negative infinity.
  val lowest : t

  -- | Adds the elements, in any grouping.
  val sum [n] : [n]t -> t

  -- | Multiplies the elements, in any grouping.
  val product [n] : [n]t -> t

  -- | The greatest element, or `lowest` if there is none.
  val maximum [n] : [n]t -> t

  -- | The least element, or `highest` if there is none.
  val minimum [n] : [n]t -> t
}

-- | Integers of a fixed width, whose arithmetic wraps around.
module type integral = {
  include numeric

  -- | Division that rounds towards zero, where `/` rounds down.
  val (//) : t -> t -> t

  -- | What `//` leaves over. It has the sign of the dividend.
  val (%%) : t -> t -> t

  val (&) : t -> t -> t
  val (|) : t -> t -> t
  val (^) : t -> t -> t

  -- | Flips every bit.
  val not : t -> t

  val (<<) : t -> t -> t

  -- | Shifts right and fills with copies of the top bit.
  val (>>) : t -> t -> t

  -- | Shifts right and fills with zeros.
  val (>>>) : t -> t -> t

  val num_bits : i32

  -- | `get_bit i x` is bit `i` of `x`, counted from the least significant.
  val get_bit : i32 -> t -> i32

  -- | `set_bit i x b` is `x` with `b` as bit `i`.
  val set_bit : i32 -> t -> i32 -> t

  -- | How many bits are set.
  val popc : t -> i32

  -- | The upper half of the double-width product.
  val mul_hi : (x: t) -> (y: t) -> t

  -- | `mul_hi a b + c`.
  val mad_hi : (a: t) -> (b: t) -> (c: t) -> t

  -- | How many zeros lie above the highest set bit; `num_bits` for 0.
  val clz : t -> i32

  -- | How many zeros lie below the lowest set bit; `num_bits` for 0.
  val ctz : t -> i32
}

-- | Approximations of the real numbers. Angles are in radians, or in half turns where a name ends in `pi`.
module type real = {
  include numeric

  -- | `1 / x`.
  val recip : t -> t

  -- | A numerator divided by a denominator.
  val from_fraction : i64 -> i64 -> t

  val to_i64 : t -> i64
  val to_f64 : t -> f64

  val sqrt : t -> t

  -- | `1 / sqrt x`.
  val rsqrt : t -> t

  val cbrt : t -> t
  val exp : t -> t
  val log : t -> t
  val log2 : t -> t
  val log10 : t -> t

  -- | `log (1 + x)`, without losing a small `x`.
  val log1p : t -> t

  val sin : t -> t
  val cos : t -> t
  val tan : t -> t
  val sinpi : t -> t
  val cospi : t -> t
  val tanpi : t -> t
  val asin : t -> t
  val acos : t -> t
  val atan : t -> t
  val asinpi : t -> t
  val acospi : t -> t
  val atanpi : t -> t
  val sinh : t -> t
  val cosh : t -> t
  val tanh : t -> t
  val asinh : t -> t
  val acosh : t -> t
  val atanh : t -> t

  -- | `atan2 y x` is the angle of the point `(x, y)`.
  val atan2 : t -> t -> t

  val atan2pi : t -> t -> t

  -- | `sqrt (x * x + y * y)`, without overflow on the way.
  val hypot : t -> t -> t

  val gamma : t -> t

  -- | `log (abs (gamma x))`.
  val lgamma : t -> t

  val erf : t -> t

  -- | `1 - erf x`.
  val erfc : t -> t

  -- | `lerp a b t` goes from `a` to `b` as `t` goes from 0 to 1.
  val lerp : t -> t -> t -> t

  val ceil : t -> t
  val floor : t -> t

  -- | Drops the fraction.
  val trunc : t -> t

  -- | The nearest integer, and of two the even one.
  val round : t -> t

  -- | `a * b + c`, rounded once or twice, whichever is faster.
  val mad : (a: t) -> (b: t) -> (c: t) -> t

  -- | `a * b + c`, rounded once.
  val fma : (a: t) -> (b: t) -> (c: t) -> t

  val isinf : t -> bool
  val isnan : t -> bool

  val inf : t
  val nan : t
  val pi : t
  val e : t
}

-- | IEEE 754 floats, with access to their bits. Infinity and NaN convert to the integer 0.
module type float = {
  include real

  -- | The unsigned type of the same width.
  type int_t

  val from_bits : int_t -> t
  val to_bits : t -> int_t

  val num_bits : i32
  val get_bit : i32 -> t -> i32
  val set_bit : i32 -> t -> i32 -> t

  -- | The gap between 1 and the next value up.
  val epsilon : t

  -- | The neighbour of `x` on the side of `y`.
  val nextafter : (x: t) -> (y: t) -> t

  -- | `ldexp x i` is `x * 2 ** i`.
  val ldexp : t -> i32 -> t

  -- | `x` with the sign of `y`.
  val copysign : (x: t) -> (y: t) -> t
}

local module conversions (T: {type t}) = {
  type t = T.t

  def i8 (x: i8) : t = intrinsics.convert x
  def i16 (x: i16) : t = intrinsics.convert x
  def i32 (x: i32) : t = intrinsics.convert x
  def i64 (x: i64) : t = intrinsics.convert x
  def u8 (x: u8) : t = intrinsics.convert x
  def u16 (x: u16) : t = intrinsics.convert x
  def u32 (x: u32) : t = intrinsics.convert x
  def u64 (x: u64) : t = intrinsics.convert x
  def f16 (x: f16) : t = intrinsics.convert x
  def f32 (x: f32) : t = intrinsics.convert x
  def f64 (x: f64) : t = intrinsics.convert x
  def bool (x: bool) : t = intrinsics.convert x
}

local module arithmetic (T: {type t val lowest : t val highest : t}) = {
  open conversions T

  type^ unary = t -> t
  type^ binary = t -> t -> t

  def (+) : binary = intrinsics.add
  def (-) : binary = intrinsics.sub
  def (*) : binary = intrinsics.mul
  def (/) : binary = intrinsics.div
  def (%) : binary = intrinsics.mod
  def (**) : binary = intrinsics.pow

  def (==) (x: t) (y: t) = intrinsics.eq x y
  def (!=) (x: t) (y: t) = intrinsics.ne x y
  def (<) (x: t) (y: t) = intrinsics.lt x y
  def (<=) (x: t) (y: t) = intrinsics.le x y
  def (>) (x: t) (y: t) = intrinsics.lt y x
  def (>=) (x: t) (y: t) = intrinsics.le y x

  def to_i64 (x: t) : i64 = intrinsics.convert x
  def neg : unary = intrinsics.neg
  def abs : unary = intrinsics.abs
  def sgn : unary = intrinsics.sgn
  def max : binary = intrinsics.max
  def min : binary = intrinsics.min

  def highest : t = T.highest
  def lowest : t = T.lowest

  def sum [n] (xs: [n]t) = intrinsics.reduce (+) (i32 0) xs
  def product [n] (xs: [n]t) = intrinsics.reduce (*) (i32 1) xs
  def maximum [n] (xs: [n]t) = intrinsics.reduce max lowest xs
  def minimum [n] (xs: [n]t) = intrinsics.reduce min highest xs
}

local module integers (T: {type t val lowest : t val highest : t}) = {
  open arithmetic T

  def (//) : binary = intrinsics.quot
  def (%%) : binary = intrinsics.rem
  def (&) : binary = intrinsics.and
  def (|) : binary = intrinsics.or
  def (^) : binary = intrinsics.xor
  def not : unary = intrinsics.not
  def (<<) : binary = intrinsics.shl
  def (>>) : binary = intrinsics.ashr
  def (>>>) : binary = intrinsics.lshr

  def popc (x: t) = intrinsics.popc x
  def clz (x: t) = intrinsics.clz x
  def ctz (x: t) = intrinsics.ctz x
  def mul_hi : binary = intrinsics.mul_hi
  def mad_hi (a: t) (b: t) (c: t) = mul_hi a b + c

  def num_bits = clz (i32 0)
  def get_bit (i: i32) (x: t) : i32 = intrinsics.convert ((x >>> i32 i) & i32 1)
  def set_bit (i: i32) (x: t) (b: i32) = (x & not (i32 1 << i32 i)) | (i32 b << i32 i)
}

local module floats (bits: integral) (T: {type t val epsilon : t}) = {
  open arithmetic {
    type t = T.t
    def highest : t = intrinsics.convert (1f64 / 0f64)
    def lowest : t = intrinsics.neg highest
  }

  def sqrt : unary = intrinsics.sqrt
  def rsqrt : unary = intrinsics.rsqrt
  def cbrt : unary = intrinsics.cbrt
  def exp : unary = intrinsics.exp
  def log : unary = intrinsics.log
  def log2 : unary = intrinsics.log2
  def log10 : unary = intrinsics.log10
  def log1p : unary = intrinsics.log1p
  def sin : unary = intrinsics.sin
  def cos : unary = intrinsics.cos
  def tan : unary = intrinsics.tan
  def sinpi : unary = intrinsics.sinpi
  def cospi : unary = intrinsics.cospi
  def tanpi : unary = intrinsics.tanpi
  def asin : unary = intrinsics.asin
  def acos : unary = intrinsics.acos
  def atan : unary = intrinsics.atan
  def asinpi : unary = intrinsics.asinpi
  def acospi : unary = intrinsics.acospi
  def atanpi : unary = intrinsics.atanpi
  def sinh : unary = intrinsics.sinh
  def cosh : unary = intrinsics.cosh
  def tanh : unary = intrinsics.tanh
  def asinh : unary = intrinsics.asinh
  def acosh : unary = intrinsics.acosh
  def atanh : unary = intrinsics.atanh
  def gamma : unary = intrinsics.gamma
  def lgamma : unary = intrinsics.lgamma
  def erf : unary = intrinsics.erf
  def erfc : unary = intrinsics.erfc
  def ceil : unary = intrinsics.ceil
  def floor : unary = intrinsics.floor
  def trunc : unary = intrinsics.trunc
  def round : unary = intrinsics.round
  def atan2 : binary = intrinsics.atan2
  def atan2pi : binary = intrinsics.atan2pi
  def hypot : binary = intrinsics.hypot
  def nextafter : binary = intrinsics.nextafter
  def copysign : binary = intrinsics.copysign
  def mad : t -> binary = intrinsics.mad
  def fma : t -> binary = intrinsics.fma
  def ldexp (x: t) (i: i32) = intrinsics.ldexp x i
  def isinf (x: t) = intrinsics.isinf x
  def isnan (x: t) = intrinsics.isnan x

  def recip (x: t) = i32 1 / x
  def from_fraction (x: i64) (y: i64) = i64 x / i64 y
  def to_f64 (x: t) : f64 = intrinsics.convert x
  def lerp (a: t) (b: t) (t: t) = a + (b - a) * t

  def inf = highest
  def nan = f64 (intrinsics.bitcast 0x7ff8000000000000u64)
  def pi = f64 3.141592653589793
  def e = f64 2.718281828459045
  def epsilon : t = T.epsilon

  type int_t = bits.t

  def from_bits (x: int_t) : t = intrinsics.bitcast x
  def to_bits (x: t) : int_t = intrinsics.bitcast x
  def num_bits = bits.num_bits
  def get_bit (i: i32) (x: t) = bits.get_bit i (to_bits x)
  def set_bit (i: i32) (x: t) (b: i32) = from_bits (bits.set_bit i (to_bits x) b)
}

module bool : from_prim with t = bool = conversions {type t = bool}

module i8 : integral with t = i8 =
  integers {type t = i8 def lowest = -128i8 def highest = 0x7fi8}

module i16 : integral with t = i16 =
  integers {type t = i16 def lowest = -32768i16 def highest = 0x7fffi16}

module i32 : integral with t = i32 =
  integers {type t = i32 def lowest = -2147483648i32 def highest = 0x7fffffffi32}

module i64 : integral with t = i64 =
  integers {type t = i64 def lowest = -9223372036854775808i64 def highest = 0x7fffffffffffffffi64}

module u8 : integral with t = u8 =
  integers {type t = u8 def lowest = 0u8 def highest = 0xffu8}

module u16 : integral with t = u16 =
  integers {type t = u16 def lowest = 0u16 def highest = 0xffffu16}

module u32 : integral with t = u32 =
  integers {type t = u32 def lowest = 0u32 def highest = 0xffffffffu32}

module u64 : integral with t = u64 =
  integers {type t = u64 def lowest = 0u64 def highest = 0xffffffffffffffffu64}

module f16 : float with t = f16 with int_t = u16 =
  floats u16 {type t = f16 def epsilon = 0x1.0p-10f16}

module f32 : float with t = f32 with int_t = u32 =
  floats u32 {type t = f32 def epsilon = 0x1.0p-23f32}

module f64 : float with t = f64 with int_t = u64 =
  floats u64 {type t = f64 def epsilon = 0x1.0p-52f64}
