-- A reduction of the same integer every time is no loop.
-- ==
-- input { 5i64 -3 } output { -15 -3 7u8 }
-- input { 0i64 -3 } output { 0 -2147483648 255u8 }
-- compiled input { 4294967297i64 2 } output { 2 2 7u8 }
-- structure { kernels 0 }

def main (n: i64) (x: i32) = (i32.sum (replicate n x), i32.maximum (replicate n x), reduce (&) 255 (replicate n 7u8))
