# Read by CPack once for each kind of package. The .deb depends on the libraries that the tarball holds.
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} pyrobench libraries /)
endif()
