package dev.stowaway.simulator.debug;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.support.text.Text;
import dev.stowaway.unwinder.call.RuntimeCode;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The program and its libraries, for gdb to list and to read (its manual, "Library List Format for
 * SVR4 Targets" and "Host I/O Packets"). They come from memory, and no other file can be opened.
 */
final class ObjectFiles {
  private static final String RUNTIME_PATH = "/stowaway-runtime";
  private static final int PT_TLS = 7;
  private static final String NO_SUCH_FILE = "F-1,2";
  private static final String BAD_DESCRIPTOR = "F-1,9";

  /** A library, with the earliest position at which it has been seen. */
  private record Library(LoadedObject object, long since) {}

  private final Map<String, Library> libraries = new LinkedHashMap<>();
  private final Map<Long, ByteBuffer> open = new HashMap<>();
  private long lastDescriptor;

  static String programPath(Inferior inferior) {
    return path(inferior, objects(inferior).get(0));
  }

  /** An object's lowest address stands for its link map. */
  String list(Inferior inferior) {
    List<LoadedObject> objects = objects(inferior);
    update(inferior, objects.subList(1, objects.size()));
    boolean svr4 = inferior.isa() != Isa.CORTEX_M;
    StringBuilder xml = new StringBuilder();
    for (Map.Entry<String, Library> library : libraries.entrySet()) {
      LoadedObject object = library.getValue().object();
      String name = escape(library.getKey());
      long start = object.extent().start();
      if (svr4) {
        long bias = object instanceof MappedElf elf ? elf.bias() : 0;
        long dynamic = object.section(".dynamic").map(AddressRange::start).orElse(0L);
        xml.append(
            "<library name=\"%s\" lm=\"0x%x\" l_addr=\"0x%x\" l_ld=\"0x%x\" lmid=\"0\"/>"
                .formatted(name, start, bias, dynamic));
      } else {
        xml.append(
            "<library name=\"%s\"><section address=\"0x%x\"/></library>".formatted(name, start));
      }
    }
    return svr4
        ? "<library-list-svr4 version=\"1.0\" main-lm=\"0x%x\">%s</library-list-svr4>"
            .formatted(objects.get(0).extent().start(), xml)
        : "<library-list>" + xml + "</library-list>";
  }

  /**
   * A library stays in the list when the run goes back to before its loading. gdb 13 crashes if it
   * loses the library of a {@code catch throw} while it runs backwards.
   */
  private void update(Inferior inferior, List<LoadedObject> loaded) {
    long now = inferior.port().position();
    List<String> paths = loaded.stream().map(each -> path(inferior, each)).toList();
    libraries
        .entrySet()
        .removeIf(
            old ->
                !paths.contains(old.getKey())
                    && (old.getValue().since() <= now
                        || loaded.stream()
                            .anyMatch(each -> overlap(each, old.getValue().object()))));
    for (LoadedObject object : loaded) {
      libraries.merge(
          path(inferior, object),
          new Library(object, now),
          (old, fresh) -> new Library(object, Math.min(old.since(), now)));
    }
  }

  private static boolean overlap(LoadedObject one, LoadedObject other) {
    return one.extent().contains(other.extent().start())
        || other.extent().contains(one.extent().start());
  }

  /**
   * The address of a thread-local variable, or empty before its block exists. glibc numbers the
   * modules that have one in load order, and finds each through the thread's DTV (Drepper, "ELF
   * Handling for Thread-Local Storage", section 3).
   */
  static OptionalLong threadLocal(Inferior inferior, int thread, long offset, long linkMap) {
    int size = inferior.isa().wordSize();
    List<LoadedObject> objects = objects(inferior);
    long module = linkMap == 0 ? objects.get(0).extent().start() : linkMap;
    int index =
        objects.stream()
            .filter(
                each -> each instanceof MappedElf elf && elf.image().segment(PT_TLS).isPresent())
            .map(each -> each.extent().start())
            .toList()
            .indexOf(module);
    long control = inferior.port().threadPointer(thread);
    long vector = inferior.word(inferior.isa() == Isa.X86_64 ? control + size : control);
    long block = index < 0 || vector == 0 ? 0 : inferior.word(vector + 2L * size * (index + 1));
    return inferior.port().read(block, 1).length == 0
        ? OptionalLong.empty()
        : OptionalLong.of(block + offset);
  }

  String open(Inferior inferior, String path, long flags) {
    List<LoadedObject> objects = objects(inferior);
    // gdb asks for the loader by the program's name for it.
    Optional<String> loader = inferior.run().image().interpreter().filter(path::equals);
    Optional<LoadedObject> found =
        objects.stream()
            .filter(each -> path(inferior, each).equals(path))
            .findFirst()
            .or(() -> Optional.ofNullable(libraries.get(path)).map(Library::object))
            .or(() -> loader.map(unused -> objects.get(1)));
    if (found.isEmpty() || flags != 0) {
      return NO_SUCH_FILE;
    }
    open.put(
        ++lastDescriptor,
        found.get() instanceof MappedElf elf
            ? elf.image().bytes()
            : RuntimeElf.of((RuntimeCode) found.get(), inferior.run().image()));
    return "F%x".formatted(lastDescriptor);
  }

  String read(long descriptor, int length, long offset) {
    ByteBuffer file = open.get(descriptor);
    if (file == null) {
      return BAD_DESCRIPTOR;
    }
    ByteBuffer part = part(file, offset, length);
    return "F%x;".formatted(part.remaining()) + Connection.escape(part);
  }

  String close(long descriptor) {
    return open.remove(descriptor) == null ? BAD_DESCRIPTOR : "F0";
  }

  /** As much of a range as lies within some bytes. */
  static ByteBuffer part(ByteBuffer whole, long offset, int length) {
    int start = Long.compareUnsigned(offset, whole.limit()) > 0 ? whole.limit() : (int) offset;
    return whole.slice(start, Math.min(length, whole.limit() - start));
  }

  /** The program first, and a runtime in Java last. */
  private static List<LoadedObject> objects(Inferior inferior) {
    Stream<LoadedObject> runtime =
        inferior.run().runtime().inspector().code().objects().stream()
            .filter(RuntimeCode.class::isInstance);
    return Stream.concat(inferior.run().guest().code().objects().stream(), runtime).toList();
  }

  private static String path(Inferior inferior, LoadedObject object) {
    String path =
        object instanceof MappedElf ? inferior.run().machine().guestPath(object) : RUNTIME_PATH;
    return path.startsWith("/") ? path : "/" + path;
  }

  private static String escape(String text) {
    return Text.safe(text).replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
  }
}
