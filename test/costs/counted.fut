entry dot (xs: []f64) (ys: []f64) = f64.sum (map2 (*) xs ys)

entry product (a: [][]f32) (b: [][]f32) = map (\row -> map (\column -> f32.sum (map2 (*) row column)) (transpose b)) a

entry stencil [n] (xs: [n]f32) = tabulate n (\i -> if i == 0 || i == n - 1 then xs[i] else xs[i - 1] + xs[i] + xs[i + 1])

entry triangle [n] (xs: [n]f32) = tabulate n (\i -> loop sum = 0 for j < i do sum + xs[j])

entry column [n] (a: [n][]f32) = tabulate n (\i -> a[i, 0] + 1)

entry gather (is: []i64) (xs: []f32) = map (\i -> xs[i]) is

entry halve (xs: []f32) = map (\x -> loop x while x > 0.01 do x / 2) xs

entry shrink [n] (xs: [n]f32) = loop sum = 0 for i < n do sum + f32.sum (map (* sum) xs[i:])

def heavy (x: f32) = loop x for _i < 100 do f32.sqrt x + 1

entry fused (xs: []f32) =
  let ys = map heavy xs
  in f32.sum ys

entry walk (xs: []f32) = loop sum = 0 for x in xs do sum / 2 + x
