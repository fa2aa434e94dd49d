# cpack reads this once for each kind of package.
set(CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_RAINBOW_BUILD} rainbow programs /)
if(CPACK_GENERATOR STREQUAL "DEB")
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_RAINBOW_BUILD} rainbow debian /)
endif()
