# `cmake --install`, the .deb and the relocatable .tar.gz.
include(GNUInstallDirs)

# pyrobench-vdb takes OpenVDB from the host, which few runs need and the tarball does not bring.
foreach(program pyrobench pyrobench-compile pyrobench-vdb)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/pyrobench")
    # A DT_RPATH also finds the libraries that those libraries need, and a DT_RUNPATH does not.
    target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
    install(TARGETS ${program} COMPONENT program)
  endif()
endforeach()
install(TARGETS pyrobench-layer DESTINATION lib/pyrobench COMPONENT program)
install(PROGRAMS scripts/slurm-sweep TYPE BIN RENAME pyrobench-slurm-sweep COMPONENT program)
install(PROGRAMS scripts/comment TYPE BIN RENAME pyrobench-comment COMPONENT program)
install(DIRECTORY scenarios examples ci DESTINATION ${CMAKE_INSTALL_DATADIR}/pyrobench COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT program)
# The manual links to these as they lie in the source.
install(FILES results/reference/claims.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/results/reference COMPONENT program)
set(manual ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${manual})
foreach(folder examples ci)
  file(CREATE_LINK ../../pyrobench/${folder} ${manual}/${folder} SYMBOLIC)
  install(FILES ${manual}/${folder} TYPE DOC COMPONENT program)
endforeach()

# The program writes its man page and completions from the declarations of its flags.
add_custom_command(OUTPUT ${manual}/pyrobench.1 ${manual}/pyrobench.bash ${manual}/_pyrobench
  COMMAND pyrobench manual ${manual} DEPENDS pyrobench VERBATIM)
add_custom_target(pyro_manual ALL DEPENDS ${manual}/pyrobench.1)
install(FILES ${manual}/pyrobench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${manual}/pyrobench.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME pyrobench COMPONENT program)
install(FILES ${manual}/_pyrobench DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions COMPONENT program)

# The tarball brings the libraries that a bare machine lacks. The C and C++
# runtimes stay the host's, because its Vulkan driver may need newer ones.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:pyrobench> RESOLVED_DEPENDENCIES_VAR needed
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so")
  file(INSTALL ${needed} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/pyrobench FOLLOW_SYMLINK_CHAIN)
]] COMPONENT libraries EXCLUDE_FROM_ALL)
# The loader lies out of the search path, since it is only for a machine that has none.
find_library(VULKAN_LOADER libvulkan.so.1 REQUIRED)
file(REAL_PATH ${VULKAN_LOADER} loader)
install(FILES ${loader} DESTINATION lib/pyrobench/spare RENAME libvulkan.so.1
  COMPONENT libraries EXCLUDE_FROM_ALL)

# The notices of all that is compiled in or brought along, and the licences that they refer to.
file(GLOB boost RELATIVE /usr/share/doc /usr/share/doc/libboost*-dev)
foreach(package ${boost} glslang-dev libbenchmark-dev libcli11-dev libeigen3-dev libfmt-dev libglm-dev libglu1-mesa-dev libgomp1
                libimath-dev libjs-chart.js libminizip-dev libmuparser-dev libpng-dev libspirv-cross-c-shared-dev
                libstb-dev libtinyexr-dev libtinygltf-dev libtinyobjloader-dev libutfcpp-dev
                libutf8proc-dev libvulkan-dev libvulkan-volk-dev libwebp-dev libxxhash-dev
                nlohmann-json3-dev spirv-headers spirv-tools zlib1g-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices
    RENAME ${package} COMPONENT program OPTIONAL)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3 /usr/share/common-licenses/MPL-2.0
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices/common-licenses COMPONENT program OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageKinds.cmake)
set(CPACK_PACKAGE_CONTACT "The pyrobench maintainers")
set(CPACK_PACKAGE_FILE_NAME pyrobench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "curl, git, jq, vulkan-validationlayers")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
include(CPack)
