kith_library(system kith_base kith_json Threads::Threads)
