package dev.stowaway.simulator.debug;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.debug.RegisterSet.Register;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** Answers the packets that read or change a stopped run, and do not move it. */
final class Queries {
  private static final String ERROR = "E01";

  private final ObjectFiles files = new ObjectFiles();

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
      case READ_OBJECT -> readObject(inferior, request);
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
    return libraries.equals(ObjectFiles.list(inferior));
  }

  private static String features(Isa isa) {
    return "PacketSize=%x;QStartNoAckMode+;vContSupported+;swbreak+;hwbreak+;ReverseStep+;ReverseContinue+"
            .formatted(PacketReader.MAX_SIZE - Long.SIZE)
        + ";qXfer:features:read+;qXfer:exec-file:read+"
        + (isa == Isa.CORTEX_M
            ? ";qXfer:libraries:read+"
            : ";qXfer:libraries-svr4:read+;qXfer:auxv:read+");
  }

  private String readObject(Inferior inferior, Request request) {
    ByteBuffer whole =
        switch (request.fields().get(0)) {
          case "features" ->
              UTF_8.encode(TargetDescription.of(inferior.isa(), inferior.port().registers()));
          case "exec-file" -> UTF_8.encode(ObjectFiles.programPath(inferior));
          case "auxv" -> inferior.auxiliaryVector();
          case "libraries", "libraries-svr4" -> {
            libraries = ObjectFiles.list(inferior);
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
    if (selected != inferior.runningThread()
        || number >= all.size()
        || all.get((int) number).size() != bytes.length) {
      return ERROR;
    }
    Register register = all.get((int) number);
    byte[] value = inferior.realValue(register, bytes);
    execution.edit(port -> port.write(register, value));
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
