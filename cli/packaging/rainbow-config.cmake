# find_package(rainbow) gives rainbow::host, the C++ library, and rainbow::core, the C one beneath it.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/rainbow-targets.cmake)
