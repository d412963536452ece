package dev.stowaway.abi.cfi;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.MalformedException;
import dev.stowaway.abi.cfi.ExpressionOperation.Binary;
import dev.stowaway.abi.cfi.ExpressionOperation.Unary;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;

/** Evaluates one DWARF expression (DWARF 5, section 2.5.1). Entries have the size of a word. */
final class StackMachine {
  private static final int MAX_STEPS = 10_000;
  private static final int MAX_DEPTH = 64;

  private final int bits;
  private final IntToLongFunction registers;
  private final MemoryReader memory;
  private final long[] stack = new long[MAX_DEPTH];
  private int depth;

  StackMachine(int wordSize, IntToLongFunction registers, MemoryReader memory) {
    this.bits = wordSize * Byte.SIZE;
    this.registers = registers;
    this.memory = memory;
  }

  long run(List<ExpressionOperation> operations, OptionalLong initial) {
    initial.ifPresent(this::push);
    int next = 0;
    for (int steps = 0; next < operations.size(); steps++) {
      if (steps == MAX_STEPS) {
        throw failure("takes more than " + MAX_STEPS + " steps");
      }
      ExpressionOperation operation = operations.get(next++);
      if (operation instanceof ExpressionOperation.Jump jump) {
        next = !jump.conditional() || pop() != 0 ? jump.target() : next;
      } else {
        apply(operation);
      }
    }
    return pop();
  }

  private void apply(ExpressionOperation operation) {
    if (operation instanceof ExpressionOperation.Constant constant) {
      push(constant.value());
    } else if (operation instanceof ExpressionOperation.RegisterOffset base) {
      push(registers.applyAsLong(base.register()) + base.offset());
    } else if (operation instanceof ExpressionOperation.Pick pick) {
      push(stack[index(pick.depth())]);
    } else if (operation instanceof ExpressionOperation.Sink sink) {
      int place = index(sink.depth());
      long top = stack[index(0)];
      System.arraycopy(stack, place, stack, place + 1, sink.depth());
      stack[place] = top;
    } else if (operation instanceof ExpressionOperation.Drop) {
      pop();
    } else if (operation instanceof ExpressionOperation.Deref deref) {
      push(memory.read(pop(), deref.size()));
    } else if (operation instanceof ExpressionOperation.PlusConstant plus) {
      push(pop() + plus.value());
    } else if (operation instanceof Unary unary) {
      push(compute(unary, pop()));
    } else if (operation instanceof Binary binary) {
      long right = pop();
      push(compute(binary, pop(), right));
    }
  }

  private long compute(Unary operation, long value) {
    return switch (operation) {
      case ABS -> signed(value) < 0 ? -value : value;
      case NEG -> -value;
      case NOT -> ~value;
    };
  }

  private long compute(Binary operation, long left, long right) {
    boolean shiftsAllOut = Long.compareUnsigned(right, bits) >= 0;
    return switch (operation) {
      case PLUS -> left + right;
      case MINUS -> left - right;
      case MUL -> left * right;
      case DIV -> signed(left) / signed(divisor(right));
      case MOD -> Long.remainderUnsigned(left, divisor(right));
      case AND -> left & right;
      case OR -> left | right;
      case XOR -> left ^ right;
      case SHL -> shiftsAllOut ? 0 : left << right;
      case SHR -> shiftsAllOut ? 0 : left >>> right;
      case SHRA -> signed(left) >> (shiftsAllOut ? bits - 1 : right);
      case EQ -> left == right ? 1 : 0;
      case NE -> left != right ? 1 : 0;
      case GE -> signed(left) >= signed(right) ? 1 : 0;
      case GT -> signed(left) > signed(right) ? 1 : 0;
      case LE -> signed(left) <= signed(right) ? 1 : 0;
      case LT -> signed(left) < signed(right) ? 1 : 0;
    };
  }

  private static long divisor(long value) {
    if (value == 0) {
      throw failure("divides by zero");
    }
    return value;
  }

  private long signed(long value) {
    return Cursor.signExtend(value, bits);
  }

  private void push(long value) {
    if (depth == MAX_DEPTH) {
      throw failure("needs a stack of more than " + MAX_DEPTH + " entries");
    }
    stack[depth++] = value & (-1L >>> (Long.SIZE - bits));
  }

  private long pop() {
    depth = index(0);
    return stack[depth];
  }

  private int index(int fromTop) {
    if (fromTop >= depth) {
      throw failure("reads below the bottom of its stack");
    }
    return depth - 1 - fromTop;
  }

  private static MalformedException failure(String problem) {
    return new MalformedException(".eh_frame", "a DWARF expression " + problem);
  }
}
