kith_library(inspect kith_forest)
