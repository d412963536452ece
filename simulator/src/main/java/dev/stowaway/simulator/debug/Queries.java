package dev.stowaway.simulator.debug;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.debug.Moment;
import dev.stowaway.emulator.debug.RegisterSet.Kind;
import dev.stowaway.emulator.debug.RegisterSet.Register;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Answers the packets that read or change a stopped run, and do not move it. */
final class Queries {
  private static final String ERROR = "E01";

  private final ObjectFiles files = new ObjectFiles();

  /** Those at which gdb has changed registers. It puts them back after a call of its own. */
  private final Set<Prologue> changedPrologues = new HashSet<>();

  /** The list of libraries that gdb has. */
  private String libraries = "";

  /** The thread whose registers gdb means. */
  int selected;

  String answer(Request request, Execution execution) {
    Inferior inferior = execution.inferior();
    return switch (request.kind()) {
      case READ_REGISTERS ->
          inferior.registers(selected).stream()
              .map(HexFormat.of()::formatHex)
              .collect(Collectors.joining());
      case WRITE_REGISTER -> writeRegister(execution, request.number(0), request.bytes(1));
      case READ_MEMORY -> {
        byte[] bytes = inferior.memory(request.number(0), request.length(1));
        yield bytes.length == 0 ? ERROR : HexFormat.of().formatHex(bytes);
      }
      case WRITE_MEMORY -> writeMemory(execution, request.number(0), request.bytes(2));
      case IS_ALIVE -> inferior.threads().contains(request.thread(0)) ? "OK" : ERROR;
      case FIRST_THREADS ->
          inferior.threads().stream()
              .map(Integer::toHexString)
              .collect(Collectors.joining(",", "m", ""));
      case MORE_THREADS -> "l";
      case IS_ATTACHED -> "0";
      case FEATURES -> features(inferior.isa());
      case NO_ACKNOWLEDGEMENTS -> "OK";
      case RESUME_ACTIONS -> "vCont;c;C;s;S";
      case READ_OBJECT -> readObject(execution, request);
      case THREAD_LOCAL ->
          inferior.threads().contains(request.thread(0))
              ? ObjectFiles.threadLocal(
                      inferior, request.thread(0), request.number(1), request.number(2))
                  .stream()
                  .mapToObj(Long::toHexString)
                  .findFirst()
                  .orElse(ERROR)
              : ERROR;
      case OPEN_FILE -> files.open(inferior, request.text(0), request.number(1));
      case READ_FILE -> files.read(request.number(0), request.length(1), request.number(2));
      case CLOSE_FILE -> files.close(request.number(0));
      default -> "";
    };
  }

  boolean knowsLibraries(Inferior inferior) {
    return libraries.equals(files.list(inferior));
  }

  private static String features(Isa isa) {
    return "PacketSize=%x;QStartNoAckMode+;vContSupported+;swbreak+;hwbreak+;ReverseStep+;ReverseContinue+"
            .formatted(PacketReader.MAX_SIZE - Long.SIZE)
        + ";qXfer:features:read+;qXfer:exec-file:read+"
        + (isa == Isa.CORTEX_M
            ? ";qXfer:libraries:read+"
            : ";qXfer:libraries-svr4:read+;qXfer:auxv:read+;qXfer:siginfo:read+");
  }

  private String readObject(Execution execution, Request request) {
    Inferior inferior = execution.inferior();
    ByteBuffer whole =
        switch (request.fields().get(0)) {
          case "features" ->
              UTF_8.encode(TargetDescription.of(inferior.isa(), inferior.port().registers()));
          case "exec-file" -> UTF_8.encode(ObjectFiles.programPath(inferior));
          case "auxv" -> inferior.auxiliaryVector();
          case "siginfo" ->
              execution.moment() instanceof Moment.Signal signal
                      && selected == inferior.runningThread()
                  ? signal.info()
                  : ByteBuffer.allocate(0);
          case "libraries", "libraries-svr4" -> {
            libraries = files.list(inferior);
            yield UTF_8.encode(libraries);
          }
          default -> ByteBuffer.allocate(0);
        };
    ByteBuffer part = ObjectFiles.part(whole, request.number(2), request.length(3));
    boolean last = part.remaining() < request.length(3);
    return (last ? "l" : "m") + Connection.escape(part);
  }

  private String writeRegister(Execution execution, long number, byte[] bytes) {
    Inferior inferior = execution.inferior();
    List<Register> all = inferior.port().registers();
    if (number >= all.size() || all.get((int) number).size() != bytes.length) {
      return ERROR;
    } else if (selected != inferior.runningThread()) {
      return "E.only the registers of the thread that was running can be changed";
    } else if (inferior.port().isInItBlock()) {
      return "E.no register can be changed inside an IT block; stepi out of it first";
    }
    Register register = all.get((int) number);
    inferior.prologue().ifPresent(changedPrologues::add);
    execution.edit(port -> port.write(register, bytes));
    inferior.showReal(register);
    // gdb writes the PC after the other registers that a prologue sets.
    changedPrologues.stream()
        .filter(each -> register.kind() == Kind.PROGRAM_COUNTER && each.isAt(inferior.port()))
        .findAny()
        .ifPresent(
            prologue -> {
              changedPrologues.remove(prologue);
              execution.edit(prologue::undo);
              inferior.showAt(prologue.address());
            });
    return "OK";
  }

  private static String writeMemory(Execution execution, long address, byte[] bytes) {
    if (execution.inferior().port().read(address, bytes.length).length != bytes.length) {
      return ERROR;
    }
    execution.edit(port -> port.write(address, bytes));
    return "OK";
  }
}
