kith_library(events kith_dataflow kith_html kith_json)
