// A throw through N frames, each of a function of its own, with or without a destructor in each.
#pragma once

struct Error {
  int code;
};

[[gnu::noipa]] inline void touch() {}

template <bool has_destructor>
struct Local {};

template <>
struct Local<true> {
  ~Local() { touch(); }
};

template <int frames, bool destructors>
[[gnu::noipa]] int descend(int code) {
  [[maybe_unused]] const Local<destructors> local;
  if constexpr (frames == 1) {
    if (code != 0) throw Error{code};
    return 0;
  } else {
    return descend<frames - 1, destructors>(code) + code;
  }
}

template <int frames, bool destructors>
[[gnu::noipa]] int throw_and_catch() {
  try {
    return descend<frames, destructors>(1);
  } catch (const Error& error) {
    return error.code;
  }
}

struct Case {
  int frames;
  bool destructors;
  int (*run)();
};

constexpr Case cases[] = {
    {1, false, throw_and_catch<1, false>},   {15, false, throw_and_catch<15, false>},
    {50, false, throw_and_catch<50, false>}, {1, true, throw_and_catch<1, true>},
    {15, true, throw_and_catch<15, true>},   {50, true, throw_and_catch<50, true>},
};
