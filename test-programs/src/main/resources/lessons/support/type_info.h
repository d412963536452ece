// The kinds of type_info (Itanium C++ ABI, section 2.9). The compiler lays out the objects and
// Stowaway matches them, so all that is needed here is a vtable, with its own RTTI, for each kind.
// Defining a class's `key` function makes the compiler emit both.
#pragma once

namespace std {
struct type_info {
  virtual void key();
  const char* name;
};
}

namespace __cxxabiv1 {
struct __class_type_info : std::type_info {
  void key() override;
};
struct __si_class_type_info : __class_type_info {
  void key() override;
};
struct __vmi_class_type_info : __class_type_info {
  void key() override;
};
struct __pointer_type_info : std::type_info {
  void key() override;
};
struct __fundamental_type_info : std::type_info {
  void key() override;
  ~__fundamental_type_info();
};
}
