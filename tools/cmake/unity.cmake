# Compiles the sources that a target has in one folder as one unit. Most of a source's time goes to
# instantiating the same templates as its neighbours, so this nearly halves the build and the lint.
# The price is that names in a folder's anonymous namespaces must differ.
function(unite target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    # Highway's sources include themselves once for each instruction set, and so stand alone.
    file(STRINGS ${source} vectorised REGEX "hwy/foreach_target.h")
    if(NOT vectorised)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
