package dev.stowaway.emulator.linux.exec;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.elf.Segment;
import dev.stowaway.emulator.MachineConfig;
import dev.stowaway.emulator.host.FileView;
import dev.stowaway.emulator.host.FileViewCache;
import dev.stowaway.emulator.host.SharedObject;
import dev.stowaway.emulator.host.Sysroot;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.memory.Pages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The loaded program of a process. {@link #load} does the work of {@code execve}.
 *
 * @param end where the heap begins
 * @param files what it may read, which for a static program is nothing
 * @param loader where its dynamic loader lies; an empty range if it has none
 */
public record Executable(
    String guestPath, long end, Optional<FileView> files, AddressRange loader) {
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
      GuestProcess process, FileViewCache cache, Path path, ElfImage image) {
    if (image.entry() == 0) {
      throw new StowawayException(
          image.name() + " is a library, with no entry point; run a program that links to it");
    }
    String guestPath = FileView.PROGRAM_FOLDER + "/" + image.name();
    long bias = image.positionIndependent() ? process.space.layout().program() : 0;
    ElfLoader.map(process.space, image, bias, guestPath);
    process.objects.add(new MappedElf(image, bias), guestPath);
    process.cpu.registers().jump(bias + image.entry());

    Optional<FileView> files =
        image.interpreter().map(unused -> cache.forNewRun(() -> fileView(process, path, image)));
    AddressRange loader =
        files.map(view -> mapLoader(process, image, view)).orElse(new AddressRange(0, 0));
    var program = new Executable(guestPath, Pages.ceil(bias + image.extent().end()), files, loader);
    process.cpu.setStackPointer(program.buildStack(process, image, bias));
    return program;
  }

  private static FileView fileView(GuestProcess process, Path path, ElfImage image) {
    MachineConfig config = process.config;
    config.sysroot().ifPresent(folder -> requireFolder(folder, "--sysroot"));
    config.libraryPath().forEach(folder -> requireFolder(folder, "--library-path"));
    String triplet = process.abi.triplet();
    Sysroot sysroot =
        config
            .sysroot()
            .map(root -> new Sysroot(root.toAbsolutePath(), triplet))
            .or(() -> Sysroot.find(triplet, loaderName(image), image.needed()))
            .orElseThrow(() -> noLoader(process, image));
    return new FileView(
        image.isa(), sysroot, folderOf(path), config.libraryPath(), config.limits());
  }

  /** As with {@code $ORIGIN}, a link to the program is followed to find its folder. */
  private static Path folderOf(Path program) {
    try {
      return program.toRealPath().resolveSibling("");
    } catch (IOException e) {
      return program.toAbsolutePath().resolveSibling("");
    }
  }

  private static void requireFolder(Path folder, String option) {
    if (!Files.isDirectory(folder)) {
      throw new StowawayException(folder + " is not a folder; check " + option);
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
            .sysroot()
            .map(root -> "is not under " + root + "; check --sysroot")
            .orElse(
                "is not installed; install g++-%s, give --sysroot, or link with -static"
                    .formatted(process.abi.triplet().replace('_', '-')));
    String loader = loaderName(image).replaceAll("\\p{Cntrl}", "?");
    return new StowawayException(
        image.name() + " needs the dynamic loader " + loader + ", which " + remedy);
  }

  private static AddressRange mapLoader(GuestProcess process, ElfImage program, FileView files) {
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
    List<String> environment =
        files.stream().map(view -> "LD_LIBRARY_PATH=" + view.searchPath()).toList();
    return stack.finish(process.config.arguments(), environment);
  }
}
