-- A plain scan.
-- ==
-- random input { [1000000]i32 } auto output
-- nobench input { [1, 2, 3, 4] }
-- output { [1, 3, 6, 10] }

def main (xs: []i32) = scan (+) 0 xs
