-- The strongest correlation between two of some time series.
-- ==
-- random input { [200][300]f32 } auto output
-- nobench input { [[1f32, 2f32, 3f32], [3f32, 1f32, 2f32], [2f32, 4f32, 6f32]] }
-- output { 1f32 }

def mean [n] (xs: [n]f32) = f32.sum xs / f32.i64 n

def standardise (xs: []f32) =
  let centre = mean xs
  let deviation = f32.sqrt (mean (map (\x -> (x - centre) ** 2) xs))
  in map (\x -> (x - centre) / deviation) xs

def correlation xs ys = mean (map2 (*) (standardise xs) (standardise ys))

def main [k] (series: [k][]f32) =
  let matrix = map (\xs -> map (correlation xs) series) series
  in loop best = -1 for i < k do
       loop best for j < i do f32.max best matrix[i, j]
