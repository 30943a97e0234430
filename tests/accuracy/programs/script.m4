define(`fibonacci', `ifelse(eval($1 < 2), 1, $1, `eval(fibonacci(decr($1)) + fibonacci(eval($1 - 2)))')')
fibonacci(17)
