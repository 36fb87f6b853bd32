kith_library(forest kith_events kith_hosts kith_url lz4 m)
