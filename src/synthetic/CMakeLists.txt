kith_library(synthetic kith_base)
