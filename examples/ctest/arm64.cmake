# Builds for ARM64, and runs each test in Stowaway.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(STOWAWAY stowaway CACHE STRING "The stowaway command")
set(CMAKE_CROSSCOMPILING_EMULATOR
    ${STOWAWAY} run --monitor
    --dir ${CMAKE_SOURCE_DIR} --writable-dir ${CMAKE_BINARY_DIR} --env CURRENCY)
