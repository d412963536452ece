package dev.stowaway.unwinder.inference;

import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.dec.CodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.OpAccess;
import com.github.icedland.iced.x86.info.UsedRegister;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** x86-64, through iced. */
final class X64Decoder implements InstructionDecoder {
  private static final int WORD = Long.BYTES;
  private static final int RBP = 6;
  private static final int RSP = 7;
  private static final int RIP = 16;

  /** The DWARF numbers of the integer registers, in the order of their encodings. */
  private static final int[] DWARF = {0, 2, 1, 3, RSP, RBP, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

  private final MemoryReader code;
  private final InstructionInfoFactory accesses = new InstructionInfoFactory();

  X64Decoder(MemoryReader code) {
    this.code = code;
  }

  /** A direct call comes first, since the end of its offset can pass for an indirect one. */
  @Override
  public List<Integer> callLengths(long returnAddress) {
    return List.of(5, 2, 3, 4, 6, 7, 8);
  }

  @Override
  public Flow execute(PathState path) {
    CodeReader bytes =
        new CodeReader() {
          private long next = path.pointer;

          @Override
          public int readByte() {
            return (int) code.read(next++, 1);
          }
        };
    Decoder decoder = new Decoder(Long.SIZE, bytes);
    decoder.setIP(path.pointer);
    Instruction instruction = decoder.decode();
    int length = instruction.getLength();
    long target = instruction.getNearBranchTarget();
    return switch (instruction.getFlowControl()) {
      case FlowControl.UNCONDITIONAL_BRANCH -> new Flow(Flow.Kind.JUMP, length, target);
      case FlowControl.CONDITIONAL_BRANCH -> new Flow(Flow.Kind.BRANCH, length, target);
      case FlowControl.CALL, FlowControl.INDIRECT_CALL ->
          instruction.getMnemonic() == Mnemonic.CALL
              ? new Flow(Flow.Kind.CALL, length, target)
              : Flow.of(Flow.Kind.NEXT, length); // syscall
      case FlowControl.RETURN -> {
        pop(path, RIP);
        yield Flow.of(Flow.Kind.RETURN, length);
      }
      case FlowControl.INDIRECT_BRANCH -> {
        path.set(RIP, isRegister(instruction, 0) ? path.get(operand(instruction, 0)) : null);
        boolean linked = instruction.isIPRelativeMemoryOperand();
        yield Flow.of(linked ? Flow.Kind.TAIL_CALL : Flow.Kind.COMPUTED, length);
      }
      case FlowControl.INTERRUPT, FlowControl.EXCEPTION -> Flow.of(Flow.Kind.TRAP, length);
      default -> {
        if (!follow(path, instruction)) {
          clobberResults(path, instruction);
        }
        boolean halts = instruction.getMnemonic() == Mnemonic.HLT;
        yield Flow.of(halts ? Flow.Kind.TRAP : Flow.Kind.NEXT, length);
      }
    };
  }

  /** Applies the instructions of prologues and epilogues, and says whether this was one. */
  private static boolean follow(PathState path, Instruction instruction) {
    int mnemonic = instruction.getMnemonic();
    int first = isRegister(instruction, 0) ? operand(instruction, 0) : Value.NO_REGISTER;
    if (mnemonic == Mnemonic.PUSH || mnemonic == Mnemonic.PUSHFQ) {
      path.store(first, path.sum(RSP, -WORD));
      path.assign(RSP, RSP, -WORD);
    } else if (mnemonic == Mnemonic.POP || mnemonic == Mnemonic.POPFQ) {
      pop(path, first == Value.NO_REGISTER ? RIP : first);
    } else if (mnemonic == Mnemonic.LEAVE) {
      path.assign(RSP, RBP, 0);
      pop(path, RBP);
    } else if (first != Value.NO_REGISTER) {
      return assign(path, instruction, first);
    } else if (mnemonic == Mnemonic.MOV && isRegister(instruction, 1) && isMemory(instruction, 0)) {
      path.store(operand(instruction, 1), address(path, instruction));
    } else {
      return false;
    }
    return true;
  }

  private static boolean assign(PathState path, Instruction instruction, int target) {
    int mnemonic = instruction.getMnemonic();
    int source = instruction.getOp1Kind();
    boolean immediate = source == OpKind.IMMEDIATE8TO64 || source == OpKind.IMMEDIATE32TO64;
    if (mnemonic == Mnemonic.MOV && isRegister(instruction, 1)) {
      path.assign(target, operand(instruction, 1), 0);
    } else if (mnemonic == Mnemonic.MOV && isMemory(instruction, 1)) {
      path.load(target, address(path, instruction));
    } else if (mnemonic == Mnemonic.LEA) {
      path.set(target, address(path, instruction));
    } else if ((mnemonic == Mnemonic.ADD || mnemonic == Mnemonic.SUB) && immediate) {
      long amount = instruction.getImmediate(1);
      path.assign(target, target, mnemonic == Mnemonic.ADD ? amount : -amount);
    } else {
      return false;
    }
    return true;
  }

  private static void pop(PathState path, int register) {
    Value address = path.get(RSP);
    path.assign(RSP, RSP, WORD);
    path.load(register, address);
  }

  private void clobberResults(PathState path, Instruction instruction) {
    for (UsedRegister used : accesses.getInfo(instruction).getUsedRegisters()) {
      boolean written = used.getAccess() != OpAccess.READ && used.getAccess() != OpAccess.COND_READ;
      if (written && Register.isGPR(used.getRegister())) {
        path.clobber(dwarf(Register.getFullRegister(used.getRegister())));
      }
    }
  }

  private static @Nullable Value address(PathState path, Instruction instruction) {
    boolean simple =
        Register.isGPR64(instruction.getMemoryBase())
            && instruction.getMemoryIndex() == Register.NONE
            && !instruction.hasSegmentPrefix();
    return simple
        ? path.sum(dwarf(instruction.getMemoryBase()), instruction.getMemoryDisplacement64())
        : null;
  }

  private static boolean isMemory(Instruction instruction, int index) {
    return instruction.getOpKind(index) == OpKind.MEMORY;
  }

  private static boolean isRegister(Instruction instruction, int index) {
    return instruction.getOpKind(index) == OpKind.REGISTER
        && Register.isGPR64(instruction.getOpRegister(index));
  }

  private static int operand(Instruction instruction, int index) {
    return dwarf(instruction.getOpRegister(index));
  }

  private static int dwarf(int register) {
    return DWARF[register - Register.RAX];
  }
}
