kith_library(store kith_system rocksdb)
