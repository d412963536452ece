# An ordinary project, which knows nothing of Stowaway. arm64.cmake has it run the tests.
cmake_minimum_required(VERSION 3.21)
project(ledger LANGUAGES CXX)
enable_testing()

add_library(ledger SHARED ledger.cpp)
set_target_properties(ledger PROPERTIES LIBRARY_OUTPUT_DIRECTORY lib)
add_executable(total total.cpp)
target_compile_features(total PRIVATE cxx_std_17)
target_link_libraries(total PRIVATE ledger)

add_test(NAME writes_a_report COMMAND total ${CMAKE_SOURCE_DIR}/entries.txt reports/total.txt)
set_tests_properties(writes_a_report PROPERTIES ENVIRONMENT CURRENCY=EUR FIXTURES_SETUP report)

add_test(NAME the_report_is_right
         COMMAND ${CMAKE_COMMAND} -E compare_files reports/total.txt ${CMAKE_SOURCE_DIR}/expected.txt)
set_tests_properties(the_report_is_right PROPERTIES FIXTURES_REQUIRED report)

add_test(NAME a_missing_file_throws COMMAND total missing.txt reports/none.txt)
set_tests_properties(a_missing_file_throws PROPERTIES PASS_REGULAR_EXPRESSION "cannot get file size")
