kith_library(hosts kith_dataflow kith_gen kith_url)
