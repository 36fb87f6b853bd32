kith_library(edges kith_events kith_gen)
