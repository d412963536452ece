package dev.stowaway.emulator.linux.abi;

import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.AddressSpace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What differs in the kernel's interface from one ISA to the next.
 *
 * @param machine as {@code uname} and AT_PLATFORM give it
 * @param triplet Debian's name for the ISA's library folders
 * @param loader the file name of glibc's dynamic loader
 * @param hardwareCapabilities AT_HWCAP
 */
public record LinuxAbi(
    String machine,
    String triplet,
    String loader,
    long hardwareCapabilities,
    AddressLayout layout,
    CallConvention calls,
    StatLayout stat,
    SignalFrame signalFrame,
    Setup setup) {

  /** Maps any pages that only this ISA has, and returns the system calls that only it has. */
  public interface Setup {
    SystemCall.Group apply(Cpu cpu, AddressSpace space);
  }

  /**
   * How system calls are made. Registers are DWARF numbers.
   *
   * @param cloneTls which argument of {@code clone} is the thread pointer
   * @param cloneChildTid which argument of {@code clone} is the child's tid address
   */
  public record CallConvention(
      Map<Long, String> names,
      int numberRegister,
      List<Integer> argumentRegisters,
      int cloneTls,
      int cloneChildTid) {}

  /** The size of {@code struct stat}, and the offsets of the fields that move. */
  public record StatLayout(int size, int inode, int mode, int links, int user, int blockSize) {}

  /** Reads a table of {@code name=number} entries, separated by white space. */
  public static Map<Long, String> names(String table) {
    Map<Long, String> names = new HashMap<>();
    for (String entry : table.strip().replace('\n', ' ').split(" ", -1)) {
      int equals = entry.indexOf('=');
      names.put(Long.parseLong(entry.substring(equals + 1)), entry.substring(0, equals));
    }
    return Map.copyOf(names);
  }
}
