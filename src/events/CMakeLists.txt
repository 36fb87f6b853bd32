kith_library(events kith_dataflow kith_json)
