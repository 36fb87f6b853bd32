kith_library(embedded kith_runtime)
