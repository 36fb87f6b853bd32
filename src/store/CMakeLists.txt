kith_library(store kith_base rocksdb)
