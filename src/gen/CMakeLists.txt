kith_library(gen kith_base)
