package bakeoff.jobs;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Kinds of computation, which a platform may speed up by different factors. */
enum Kernel {
  FIBONACCI {
    @Override
    long pass(byte[] bytes, int length, long seed) {
      return fibonacci(seed, length);
    }
  },
  /** Allocation, boxing and hash tables. */
  HASHING {
    private static final int MOST_ENTRIES = 4096;
    private static final int WINDOW = 4;
    private final Map<Long, int[]> seen = new HashMap<>();

    @Override
    long pass(byte[] bytes, int length, long seed) {
      long window = seed;
      for (int at = 0; at < length; at++) {
        window = window << Byte.SIZE | bytes[at];
        if (at % WINDOW == 0) {
          seen.computeIfAbsent(window, absent -> new int[1])[0]++;
        }
      }
      if (seen.size() > MOST_ENTRIES) {
        seen.clear();
      }
      return seed + seen.size();
    }
  },
  /** Decoding, splitting and converting text, with the JDK's own methods. */
  PARSING {
    private static final int LONGEST_NUMBER = 12;

    @Override
    long pass(byte[] bytes, int length, long seed) {
      long sum = seed;
      for (String field : new String(bytes, 0, length, StandardCharsets.UTF_8).split(" ")) {
        if (!field.isEmpty() && field.length() <= LONGEST_NUMBER) {
          sum += Long.parseLong(field.toLowerCase(Locale.ROOT), Character.MAX_RADIX);
        }
      }
      return sum;
    }
  },
  /** Products, sums and roots of doubles. */
  FLOATING {
    @Override
    long pass(byte[] bytes, int length, long seed) {
      double product = seed % 7;
      double squares = 1;
      for (int at = 1; at < length; at++) {
        product += bytes[at] * 0.25 * bytes[at - 1];
        squares += Math.sqrt(bytes[at] + squares * 1e-3);
      }
      return Double.doubleToLongBits(product / squares);
    }
  };

  /** Gives a computation an effect, so that the compiler keeps it. */
  static volatile long sink;

  /** Goes over lower-case words once. The result is the seed of the next pass. */
  abstract long pass(byte[] bytes, int length, long seed);

  static long fibonacci(long first, int steps) {
    long previous = first;
    long current = 1;
    for (int step = 0; step < steps; step++) {
      long next = previous + current;
      previous = current;
      current = next;
    }
    return current;
  }
}
