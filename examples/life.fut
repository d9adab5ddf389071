-- The game of life on a torus: a byte-sized stencil with modular indices.
-- ==
-- input { 4 [[0i8, 1i8, 0i8, 0i8, 0i8],
--            [0i8, 0i8, 1i8, 0i8, 0i8],
--            [1i8, 1i8, 1i8, 0i8, 0i8],
--            [0i8, 0i8, 0i8, 0i8, 0i8],
--            [0i8, 0i8, 0i8, 0i8, 0i8]] }
-- output { [[0i8, 0i8, 0i8, 0i8, 0i8],
--           [0i8, 0i8, 1i8, 0i8, 0i8],
--           [0i8, 0i8, 0i8, 1i8, 0i8],
--           [0i8, 1i8, 1i8, 1i8, 0i8],
--           [0i8, 0i8, 0i8, 0i8, 0i8]] }

def step [n] (cells: [n][n]i8) : [n][n]i8 =
  tabulate_2d n n (\i j ->
    let at a b = cells[(i + a) % n, (j + b) % n]
    let around = at (-1) (-1) + at (-1) 0 + at (-1) 1 + at 0 (-1) + at 0 1 + at 1 (-1) + at 1 0 + at 1 1
    in i8.bool (around == 3 || (around == 2 && cells[i, j] == 1)))

def main (steps: i32) (cells: [][]i8) = iterate steps step cells
