# Operators see the core, which is every folder of src/ but those that reach the outside world.
file(GLOB folders RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*/CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_ITEM folders api cli cluster dashboard embedded formats http kafka runtime store system)
list(TRANSFORM folders PREPEND kith_)
kith_library(operators ${folders})
kith_registry(kith_operators operators.inc *_operator.c)
