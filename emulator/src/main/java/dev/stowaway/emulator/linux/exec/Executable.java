package dev.stowaway.emulator.linux.exec;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.elf.Segment;
import dev.stowaway.emulator.host.Libraries;
import dev.stowaway.emulator.host.LibraryCache;
import dev.stowaway.emulator.host.SharedObject;
import dev.stowaway.emulator.host.Sysroot;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.memory.Pages;
import dev.stowaway.support.access.HostAccess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The loaded program of a process. {@link #load} does the work of {@code execve}.
 *
 * @param end where the heap begins
 * @param libraries empty for a static program
 * @param loader where its dynamic loader lies; an empty range if it has none
 */
public record Executable(
    String guestPath, long end, Optional<Libraries> libraries, AddressRange loader) {
  private static final int AT_PHDR = 3;
  private static final int AT_PHENT = 4;
  private static final int AT_PHNUM = 5;
  private static final int AT_PAGESZ = 6;
  private static final int AT_BASE = 7;
  private static final int AT_ENTRY = 9;
  private static final int AT_UID = 11;
  private static final int AT_EGID = 14;
  private static final int AT_PLATFORM = 15;
  private static final int AT_HWCAP = 16;
  private static final int AT_CLKTCK = 17;
  private static final int AT_SECURE = 23;
  private static final int AT_RANDOM = 25;
  private static final int AT_EXECFN = 31;
  private static final int RANDOM_BYTES = 16;

  public static Executable load(
      GuestProcess process, LibraryCache cache, Path path, ElfImage image) {
    if (image.entry() == 0) {
      throw new StowawayException(
          image.name() + " is a library, with no entry point; run a program that links to it");
    }
    HostAccess access = process.config.access();
    Path real = realPath(path);
    String guestPath =
        access
            .programPath()
            .orElse(
                access.covers(real)
                    ? real.toString()
                    : Libraries.PROGRAM_FOLDER + "/" + image.name());
    long bias = image.positionIndependent() ? process.space.layout().program() : 0;
    ElfLoader.map(process.space, image, bias, guestPath);
    process.objects.add(new MappedElf(image, bias), guestPath);
    process.cpu.registers().jump(bias + image.entry());

    Optional<Libraries> libraries =
        image
            .interpreter()
            .map(unused -> cache.forNewRun(() -> libraries(process, real, guestPath, image)));
    AddressRange loader =
        libraries.map(all -> mapLoader(process, image, all)).orElse(new AddressRange(0, 0));
    var program =
        new Executable(guestPath, Pages.ceil(bias + image.extent().end()), libraries, loader);
    process.cpu.setStackPointer(program.buildStack(process, image, bias));
    return program;
  }

  private static Libraries libraries(
      GuestProcess process, Path path, String guestPath, ElfImage image) {
    HostAccess access = process.config.access();
    String triplet = process.abi.triplet();
    Sysroot sysroot =
        access
            .sysroot()
            .map(root -> new Sysroot(root.toAbsolutePath(), triplet))
            .or(() -> Sysroot.find(triplet, loaderName(image), image.needed()))
            .orElseThrow(() -> noLoader(process, image));
    String guestFolder = guestPath.substring(0, guestPath.lastIndexOf('/') + 1);
    return new Libraries(
        image, path.resolveSibling(""), guestFolder, sysroot, access, process.config.limits());
  }

  /** As with {@code $ORIGIN}, a link to the program is followed to find its folder. */
  private static Path realPath(Path program) {
    try {
      return program.toRealPath();
    } catch (IOException e) {
      return program.toAbsolutePath();
    }
  }

  private static String loaderName(ElfImage image) {
    String path = image.interpreter().orElseThrow();
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private static StowawayException noLoader(GuestProcess process, ElfImage image) {
    String remedy =
        process
            .config
            .access()
            .sysroot()
            .map(root -> "is not under " + root + "; check --sysroot")
            .orElse(
                "is not installed; install g++-%s, give --sysroot, or link with -static"
                    .formatted(process.abi.triplet().replace('_', '-')));
    String loader = loaderName(image).replaceAll("\\p{Cntrl}", "?");
    return new StowawayException(
        image.name() + " needs the dynamic loader " + loader + ", which " + remedy);
  }

  private static AddressRange mapLoader(GuestProcess process, ElfImage program, Libraries files) {
    SharedObject loader =
        files
            .open(program.interpreter().orElseThrow())
            .or(() -> files.open("/lib/" + loaderName(program)))
            .orElseThrow(() -> noLoader(process, program));
    long size = Pages.ceil(loader.image().extent().end());
    long bias = process.space.findFree(size).orElseThrow(() -> noLoader(process, program));
    ElfLoader.map(process.space, loader.image(), bias, loader.guestPath());
    process.objects.add(new MappedElf(loader.image(), bias), loader.guestPath());
    process.cpu.registers().jump(bias + loader.image().entry());
    return new AddressRange(bias, bias + size);
  }

  private long buildStack(GuestProcess process, ElfImage image, long bias) {
    boolean executable =
        image.segment(Segment.PT_GNU_STACK).filter(Segment::executable).isPresent();
    int protection = Pages.DATA | (executable ? Pages.EXECUTE : 0);
    InitialStack stack = new InitialStack(process.space, protection, process.wordSize);
    stack.auxiliary(AT_PHDR, bias + image.programHeaderAddress());
    stack.auxiliary(AT_PHENT, image.programHeaderSize());
    stack.auxiliary(AT_PHNUM, image.programHeaderCount());
    stack.auxiliary(AT_PAGESZ, Pages.SIZE);
    stack.auxiliary(AT_BASE, loader.start());
    stack.auxiliary(AT_ENTRY, bias + image.entry());
    for (int id = AT_UID; id <= AT_EGID; id++) {
      stack.auxiliary(id, GuestProcess.USER);
    }
    stack.auxiliary(AT_PLATFORM, stack.push(process.abi.machine()));
    stack.auxiliary(AT_HWCAP, process.abi.hardwareCapabilities());
    stack.auxiliary(AT_CLKTCK, ProcessClock.TICKS_PER_SECOND);
    stack.auxiliary(AT_SECURE, 0);
    stack.auxiliary(AT_RANDOM, stack.push(process.randomBytes(RANDOM_BYTES)));
    stack.auxiliary(AT_EXECFN, stack.push(guestPath));
    return stack.finish(process.config.arguments(), environment(process.config.access()));
  }

  private List<String> environment(HostAccess access) {
    Map<String, String> variables = new TreeMap<>(access.environment());
    for (int number = access.libraryPath().size(); number > 0 && libraries.isPresent(); number--) {
      variables.merge(
          "LD_LIBRARY_PATH",
          Libraries.LIBRARY_FOLDER + number,
          (rest, first) -> first + ":" + rest);
    }
    return variables.entrySet().stream()
        .map(each -> each.getKey() + "=" + each.getValue())
        .toList();
  }
}
