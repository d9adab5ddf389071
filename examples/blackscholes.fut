-- European call prices: transcendental functions in double precision.
-- ==
-- random input { [100000]f64 [100000]f64 [100000]f64 } auto output
-- nobench input { [1.0] [1.0] [0.75] }
-- output { [12.82158139269142] }

def cdf (x: f64) = 0.5 * f64.erfc (-x / f64.sqrt 2)

def call (spot: f64) (strike: f64) (years: f64) =
  let (rate, sigma) = (0.02, 0.3)
  let spread = sigma * f64.sqrt years
  let d = (f64.log (spot / strike) + (rate + sigma * sigma / 2) * years) / spread
  in spot * cdf d - strike * f64.exp (-rate * years) * cdf (d - spread)

def main (a: []f64) (b: []f64) (c: []f64) = map3 (\s k t -> call (50 + 50 * s) (50 + 50 * k) (0.25 + t)) a b c
