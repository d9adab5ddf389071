-- Device reads inside a loop: the host must learn after every step whether to go on.
-- ==
-- entry: slow repaired
-- random input { [100000]u8 }
-- nobench input { [0u8, 9u8, 9u8] } output { [0u8, 1u8, 1u8] }

-- Wears each peak down by one, until no neighbours differ by more than one.
def erode [n] (heights: [n]u8) =
  map3 (\left here right -> if here - u8.min here (u8.min left right) > 1 then here - 1 else here)
       (rotate (-1) heights)
       heights
       (rotate 1 heights)

def settle [n] (steps: i32) (heights: [n]u8) =
  let (settled, _) =
    loop (heights, moved) = (heights, true) while moved do
      let lower = iterate steps erode heights
      in (lower, or (map2 (!=) lower heights))
  in settled

entry slow (heights: []u8) = settle 1 heights

entry repaired (heights: []u8) = settle 32 heights
