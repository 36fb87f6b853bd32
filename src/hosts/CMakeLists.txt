kith_library(hosts kith_dataflow)
