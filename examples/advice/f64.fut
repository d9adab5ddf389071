-- f64 on a device that is slower at it, for a result that is rounded to f32 anyway.
-- ==
-- entry: slow repaired
-- random input { [4000000]f32 }
-- nobench input { [0.5f32] } output { [0.60000f32] }

entry slow (xs: []f32) = map (\x -> f32.f64 (loop y = f64.f32 x for _step < 500 do 2.5 * y * (1 - y))) xs

entry repaired (xs: []f32) = map (\x -> loop y = x for _step < 500 do 2.5 * y * (1 - y)) xs
