package dev.stowaway.abi.cxx;

import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The functions of the exception ABIs that a runtime replaces, or that an observer watches. */
public enum AbiFunction {
  RAISE_EXCEPTION(Level.UNWIND, "_Unwind_RaiseException"),
  RESUME(Level.UNWIND, "_Unwind_Resume"),
  RESUME_OR_RETHROW(Level.UNWIND, "_Unwind_Resume_or_Rethrow"),
  FORCED_UNWIND(Level.UNWIND, "_Unwind_ForcedUnwind"),
  DELETE_EXCEPTION(Level.UNWIND, "_Unwind_DeleteException"),
  BACKTRACE(Level.UNWIND, "_Unwind_Backtrace"),
  GET_CFA(Level.UNWIND, "_Unwind_GetCFA"),
  GET_REGION_START(Level.UNWIND, "_Unwind_GetRegionStart"),
  GET_LSDA(Level.UNWIND, "_Unwind_GetLanguageSpecificData"),
  GET_BASE(Level.UNWIND, "_Unwind_GetDataRelBase", "_Unwind_GetTextRelBase"),
  /** That of C code which is compiled with {@code -fexceptions}. */
  C_PERSONALITY(Level.UNWIND, "__gcc_personality_v0"),

  GET_IP(Level.ITANIUM_UNWIND, "_Unwind_GetIP"),
  GET_IP_INFO(Level.ITANIUM_UNWIND, "_Unwind_GetIPInfo"),
  GET_GR(Level.ITANIUM_UNWIND, "_Unwind_GetGR"),
  SET_IP(Level.ITANIUM_UNWIND, "_Unwind_SetIP"),
  SET_GR(Level.ITANIUM_UNWIND, "_Unwind_SetGR"),
  FIND_FDE(Level.ITANIUM_UNWIND, "_Unwind_Find_FDE"),
  REGISTER_FRAME(
      Level.ITANIUM_UNWIND,
      "__register_frame",
      "__register_frame_info",
      "__register_frame_info_bases",
      "__unw_add_dynamic_eh_frame_section"),
  REGISTER_FRAME_TABLE(
      Level.ITANIUM_UNWIND,
      "__register_frame_table",
      "__register_frame_info_table",
      "__register_frame_info_table_bases"),
  REGISTER_FDE(Level.ITANIUM_UNWIND, "__unw_add_dynamic_fde"),
  DEREGISTER_FRAME(
      Level.ITANIUM_UNWIND,
      "__deregister_frame",
      "__deregister_frame_info",
      "__deregister_frame_info_bases",
      "__unw_remove_dynamic_fde",
      "__unw_remove_dynamic_eh_frame_section"),

  VRS_GET(Level.EHABI_UNWIND, "_Unwind_VRS_Get"),
  VRS_SET(Level.EHABI_UNWIND, "_Unwind_VRS_Set"),
  VRS_POP(Level.EHABI_UNWIND, "_Unwind_VRS_Pop"),
  UNWIND_FRAME(Level.EHABI_UNWIND, "__gnu_unwind_frame"),
  COMPACT_PERSONALITY(
      Level.EHABI_UNWIND,
      "__aeabi_unwind_cpp_pr0",
      "__aeabi_unwind_cpp_pr1",
      "__aeabi_unwind_cpp_pr2"),

  /** Only a C++ runtime library defines it. */
  CXX_PERSONALITY(Level.CXX, "__gxx_personality_v0"),
  ALLOCATE_EXCEPTION(Level.CXX, "__cxa_allocate_exception"),
  FREE_EXCEPTION(Level.CXX, "__cxa_free_exception"),
  INIT_PRIMARY_EXCEPTION(Level.CXX, "__cxa_init_primary_exception"),
  THROW(Level.CXX, "__cxa_throw"),
  RETHROW(Level.CXX, "__cxa_rethrow"),
  BEGIN_CLEANUP(Level.CXX, "__cxa_begin_cleanup"),
  END_CLEANUP(Level.CXX, "__cxa_end_cleanup"),
  GET_EXCEPTION_PTR(Level.CXX, "__cxa_get_exception_ptr"),
  BEGIN_CATCH(Level.CXX, "__cxa_begin_catch"),
  END_CATCH(Level.CXX, "__cxa_end_catch"),
  CURRENT_EXCEPTION_TYPE(Level.CXX, "__cxa_current_exception_type"),
  GET_GLOBALS(Level.CXX, "__cxa_get_globals", "__cxa_get_globals_fast"),
  CALL_UNEXPECTED(Level.CXX, "__cxa_call_unexpected"),
  CALL_TERMINATE(Level.CXX, "__cxa_call_terminate"),
  TERMINATE(Level.CXX, "_ZSt9terminatev"),
  /** Each library's helper that runs a given terminate handler. */
  RUN_TERMINATE_HANDLER(Level.CXX, "_ZN10__cxxabiv111__terminateEPFvvE", "_ZSt11__terminatePFvvE"),
  TM_CLEANUP(Level.CXX, "__cxa_tm_cleanup"),

  CURRENT_EXCEPTION(Level.LIBSTDCXX, "_ZSt17current_exceptionv"),
  RETHROW_EXCEPTION(Level.LIBSTDCXX, "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE"),
  UNCAUGHT_EXCEPTION(Level.LIBSTDCXX, "_ZSt18uncaught_exceptionv"),
  UNCAUGHT_EXCEPTIONS(Level.LIBSTDCXX, "_ZSt19uncaught_exceptionsv"),

  CURRENT_PRIMARY_EXCEPTION(Level.LIBCXXABI, "__cxa_current_primary_exception"),
  RETHROW_PRIMARY_EXCEPTION(Level.LIBCXXABI, "__cxa_rethrow_primary_exception"),
  CXA_UNCAUGHT_EXCEPTION(Level.LIBCXXABI, "__cxa_uncaught_exception"),
  CXA_UNCAUGHT_EXCEPTIONS(Level.LIBCXXABI, "__cxa_uncaught_exceptions");

  /** The library that provides a function. */
  public enum Level {
    UNWIND,
    ITANIUM_UNWIND,
    /** EHABI has one pair of accessors for registers, on which its header builds the others. */
    EHABI_UNWIND,
    CXX,
    LIBSTDCXX,
    /** Where libstdc++ has the standard functions itself, libc++ calls helpers in libc++abi. */
    LIBCXXABI;

    /**
     * The levels that an object provides. Only one that holds a runtime has any, so a program's own
     * wrapper around {@code __cxa_throw} is not taken for that function.
     */
    public static Set<Level> in(LoadedObject object, Isa isa) {
      Set<Level> levels = EnumSet.noneOf(Level.class);
      // The linker may drop either of the two from a static program.
      if (RAISE_EXCEPTION.isDefinedIn(object) || C_PERSONALITY.isDefinedIn(object)) {
        levels.add(UNWIND);
        levels.add(isa.exceptionAbi() == ExceptionAbi.ITANIUM ? ITANIUM_UNWIND : EHABI_UNWIND);
      }
      if (CXX_PERSONALITY.isDefinedIn(object)) {
        levels.add(CXX);
        levels.add(CxxLibrary.in(object) == CxxLibrary.LIBSTDCXX ? LIBSTDCXX : LIBCXXABI);
      }
      return levels;
    }
  }

  private final Level level;

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<String> symbols;

  AbiFunction(Level level, String... symbols) {
    this.level = level;
    this.symbols = List.of(symbols);
  }

  public Level level() {
    return level;
  }

  /** Its mangled name. */
  public String symbol() {
    return symbols.get(0);
  }

  /** That name, and those of the functions that do the same job. */
  public List<String> symbols() {
    return symbols;
  }

  public boolean isDefinedIn(LoadedObject object) {
    return symbols.stream().anyMatch(name -> object.symbol(name).isPresent());
  }

  /** Whether an object defines the function, or expects another to. */
  public boolean isNamedIn(LoadedObject object) {
    return isDefinedIn(object) || symbols.stream().anyMatch(object::imports);
  }
}
