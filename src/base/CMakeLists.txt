kith_library(base kith_proto unistring m)
