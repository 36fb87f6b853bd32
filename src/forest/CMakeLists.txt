kith_library(forest kith_dataflow kith_hosts kith_url lz4 m)
