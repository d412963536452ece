package dev.stowaway.emulator.linux.exec;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.emulator.memory.AddressLayout;
import dev.stowaway.emulator.memory.AddressSpace;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Mapping.Origin;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The stack that a process starts with (System V x86-64 psABI, section 3.4.1; ARM's is alike). */
final class InitialStack {
  private static final int ALIGNMENT = 16;

  /** The lowest address for arguments. As on Linux, they may take a quarter of the stack. */
  private final long lowest;

  private final GuestMemory memory;
  private final int wordSize;
  private final List<Long> auxiliaryVector = new ArrayList<>();
  private long top;

  InitialStack(AddressSpace space, int protection, int wordSize) {
    long end = space.layout().userEnd();
    lowest = end - AddressLayout.STACK_SIZE / 4;
    top = end - ALIGNMENT;
    space.map(
        end - AddressLayout.STACK_SIZE,
        end,
        protection,
        Origin.anonymous(AddressLayout.STACK_NAME));
    this.memory = space.memory();
    this.wordSize = wordSize;
  }

  long push(byte[] bytes) {
    reserve(bytes.length);
    memory.writeBytes(top, bytes);
    return top;
  }

  long push(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return push(Arrays.copyOf(bytes, bytes.length + 1));
  }

  void auxiliary(long type, long value) {
    auxiliaryVector.addAll(List.of(type, value));
  }

  /** Lays out argc, argv, the environment and the auxiliary vector; returns the stack pointer. */
  long finish(List<String> arguments, List<String> environment) {
    auxiliary(0, 0);
    List<Long> words = new ArrayList<>(List.of((long) arguments.size()));
    for (List<String> strings : List.of(arguments, environment)) {
      strings.forEach(each -> words.add(push(each)));
      words.add(0L);
    }
    words.addAll(auxiliaryVector);
    reserve((long) words.size() * wordSize);
    top &= -ALIGNMENT;
    for (int i = 0; i < words.size(); i++) {
      memory.write(top + (long) i * wordSize, wordSize, words.get(i));
    }
    return top;
  }

  private void reserve(long size) {
    top -= size;
    if (top < lowest) {
      throw new StowawayException(
          "the arguments and the environment take over 2 MiB; pass the data on standard input");
    }
  }
}
