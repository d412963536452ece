// For each pair of these types, the compiler's own verdict on whether a handler of the first takes
// an exception of the second. It is only read, never run.
#include <ios>
#include <type_traits>
#include <typeinfo>

struct A { int a; };
struct B : A {};
struct C : A {};
struct Ambiguous : B, C {};
struct Private : private A {};
struct Protected : protected A {};
struct V : virtual A {};
struct W : virtual A {};
struct Diamond : V, W {};
struct Hidden : private virtual A {};
struct HalfHidden : Hidden, V {};
struct Mixed : B, V {};
struct X : virtual B {};
struct Y : virtual B {};
struct SharedB : X, Y {};
struct TwoVirtuals : virtual B, virtual C {};
union U {};
enum E {};

// [except.handle] allows the implicit conversions between these kinds, except the one from a base's
// member pointer to a derived class's.
template <class T> struct Owner { using type = void; };
template <class T, class Class> struct Owner<T Class::*> { using type = Class; };

template <class Caught, class Thrown> constexpr bool catches() {
  if (std::is_class_v<Caught>)
    return std::is_convertible_v<Thrown *, Caught *>;
  if (std::is_pointer_v<Caught> || std::is_member_pointer_v<Caught>)
    return std::is_null_pointer_v<Thrown> ||
           (std::is_convertible_v<Thrown, Caught> &&
            std::is_same_v<typename Owner<Caught>::type, typename Owner<Thrown>::type>);
  return std::is_same_v<Caught, Thrown>;
}

template <class... T> struct Table {
  struct Row {
    const std::type_info *caught;
    bool takes[64];
  };
  template <class Caught> static constexpr Row row = {&typeid(Caught), {catches<Caught, T>()...}};

  long count = sizeof...(T);
  Row rows[sizeof...(T)] = {row<T>...};
};

using Everything = Table<int, long, E, U, decltype(nullptr), A, B, Ambiguous, Private, Protected, V, Diamond,
      HalfHidden, Hidden, Mixed, SharedB, TwoVirtuals, std::exception, std::ios::failure, void *,
      const void *, void **, int *, const int *, volatile int *, const volatile int *, int **,
      const int **, int *const *, const int *const *, int ***, const int *const *const *,
      const int **const *, int *const **, A *, const A *, B *, const B *, Ambiguous *, Private *,
      Diamond *, A **, B **, A *const *, int (*)[3], const int (*)[3], int (*)[4], void (*)(),
      void (*)() noexcept, void (*const *)(), void (*const *)() noexcept, int A::*, const int A::*,
      int B::*, A C::*, B C::*, int *A::*, const int *const A::*, int A::**,
      const int A::*const *, void (A::*)()>;

Everything table asm("table");

// Using a stream links the library's own subclass of std::ios::failure.
int main() { std::ios(nullptr).clear(); }
