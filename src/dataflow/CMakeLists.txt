kith_library(dataflow kith_base)
