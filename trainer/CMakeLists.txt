file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(fathom_trainer STATIC ${sources})
target_link_libraries(fathom_trainer PUBLIC fathom_engine fathom_program PRIVATE fathom_starter)
precompile(fathom_trainer)
unite(fathom_trainer)

add_executable(fathom-train main.cc)
target_link_libraries(fathom-train PRIVATE fathom_trainer)
