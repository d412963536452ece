# add_subdirectory(DIR), and then target_link_libraries(PROGRAM PRIVATE stowaway).
cmake_minimum_required(VERSION 3.18)
project(stowaway LANGUAGES CXX ASM)

add_library(stowaway_objects OBJECT src/runtime.cpp src/entry.S)
set_target_properties(stowaway_objects PROPERTIES CXX_STANDARD 17 INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(stowaway_objects PRIVATE src)

# src/config.h explains these, and has their defaults.
foreach(setting RECORDS POOL_BYTES BLOCK_BYTES HEAP GLOBALS_BLOCKS)
  if(DEFINED STOWAWAY_${setting})
    target_compile_definitions(stowaway_objects PRIVATE STOWAWAY_${setting}=${STOWAWAY_${setting}})
  endif()
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(platform linux)
else()
  set(platform cortex-m)
endif()
file(STRINGS flags/${platform} flags)
target_compile_options(stowaway_objects PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")

# The objects go on the link line itself, so they come before libstdc++ and libgcc.
add_library(stowaway INTERFACE)
add_dependencies(stowaway stowaway_objects)
target_sources(stowaway INTERFACE $<TARGET_OBJECTS:stowaway_objects>)

if(platform STREQUAL "linux")
  target_link_options(stowaway INTERFACE LINKER:--eh-frame-hdr)
  add_library(stowaway_shared SHARED $<TARGET_OBJECTS:stowaway_objects>)
  set_target_properties(stowaway_shared PROPERTIES OUTPUT_NAME stowaway)
  target_link_options(stowaway_shared PRIVATE LINKER:-z,now)
else()
  target_link_options(stowaway INTERFACE LINKER:--gc-sections)
endif()
