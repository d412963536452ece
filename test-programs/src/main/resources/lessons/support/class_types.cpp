// What a lesson needs to throw or catch a class.
#include "type_info.h"

void std::type_info::key() {}
void __cxxabiv1::__class_type_info::key() {}
void __cxxabiv1::__si_class_type_info::key() {}
void __cxxabiv1::__vmi_class_type_info::key() {}
