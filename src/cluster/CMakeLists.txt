kith_library(cluster kith_runtime kith_system)
