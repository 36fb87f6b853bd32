kith_library(runtime kith_dataflow kith_store)
