-- | Derivatives of functions. Forward mode (`jvp`) suits few inputs, and reverse mode (`vjp`) few outputs.

import "soacs"

-- | `f x`, and how it changes as `x` moves in the direction `x'`.
def jvp2 'a 'b (f: a -> b) (x: a) (x': a) : (b, b) = intrinsics.jvp2 f x x'

-- | `f x`, and the gradient at `x` of its components weighted by `y'`.
def vjp2 'a 'b (f: a -> b) (x: a) (y': b) : (b, a) = intrinsics.vjp2 f x y'

-- | The derivative alone from `jvp2`.
def jvp 'a 'b (f: a -> b) (x: a) (x': a) : b = (jvp2 f x x').1

-- | The gradient alone from `vjp2`.
def vjp 'a 'b (f: a -> b) (x: a) (y': b) : a = (vjp2 f x y').1

-- | `jvp` in each of several directions.
def jmp 'a 'b [n] (f: a -> b) (x: a) (x': [n]a) : [n]b = map (jvp f x) x'

-- | `vjp` for each of several weightings.
def mjp 'a 'b [n] (f: a -> b) (x: a) (y': [n]b) : [n]a = map (vjp f x) y'

-- | `f x`, and the result of `jmp`.
def jmp2 'a 'b [n] (f: a -> b) (x: a) (x': [n]a) : (b, [n]b) = (f x, jmp f x x')

-- | `f x`, and the result of `mjp`.
def mjp2 'a 'b [n] (f: a -> b) (x: a) (y': [n]b) : (b, [n]a) = (f x, mjp f x y')

-- | `f x`, for which reverse mode uses `f'` in place of the derivative of `f`. `f'` takes the result and its adjoint,
-- and gives the adjoint of `x`. Variables that `f` captures get no adjoint.
def with_vjp 'a 'b (f: a -> b) (f': (res: b) -> (b_adj: b) -> a) (x: a) : b = intrinsics.with_vjp f f' x

-- | `with_vjp` where `f` also gives a value that only `f'` sees.
def with_vjp_tape 'a 'b 'c (f: a -> (c, b)) (f': (c, b) -> a) (x: a) : b =
  (with_vjp f (\(tape, _) (_, adjoint) -> f' (tape, adjoint)) x).1
