module rankstep

go 1.26
