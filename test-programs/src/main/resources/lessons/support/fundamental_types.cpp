// What a lesson needs to throw or catch a number or a pointer.
#include "type_info.h"

void __cxxabiv1::__pointer_type_info::key() {}
void __cxxabiv1::__fundamental_type_info::key() {}

// GCC emits the type_info of every fundamental type in the file that defines this destructor.
__cxxabiv1::__fundamental_type_info::~__fundamental_type_info() {}
