package bakeoff.data;

import java.util.SplittableRandom;

/** Words whose frequencies fall with their rank. */
final class ZipfText {
  private static final double VOCABULARY = 200_000;
  /** Few enough for sequences of three to turn up in several documents. */
  private static final double COMMON_WORDS = 400;
  private static final int DOCUMENTS = 1_000_000;
  private static final int LETTERS = 26;
  private static final int SHORTEST_WORD = 3;
  private static final int LONGEST_WORD = 8;

  private ZipfText() {}

  /** A rank from 1 up to {@code ranks}, with a probability of about 1 / rank. */
  static int rank(double ranks, SplittableRandom random) {
    return (int) Math.pow(ranks, random.nextDouble());
  }

  static void words(StringBuilder line, int length, SplittableRandom random) {
    while (line.length() + LONGEST_WORD <= length) {
      spell(line, rank(VOCABULARY, random));
      if (line.length() < length) {
        line.append(' ');
      }
    }
  }

  /** Three words, a document and how often they are in it: what SeqCount writes. */
  static void sequenceCount(StringBuilder line, SplittableRandom random) {
    for (char separator : new char[] {'|', '|', '\t'}) {
      spell(line, rank(COMMON_WORDS, random));
      line.append(separator);
    }
    line.append(random.nextInt(DOCUMENTS)).append('\t').append(rank(COMMON_WORDS, random));
  }

  private static void spell(StringBuilder line, int rank) {
    int shortestEnd = line.length() + SHORTEST_WORD + rank % (LONGEST_WORD - SHORTEST_WORD + 1);
    for (int rest = rank; rest > 0 || line.length() < shortestEnd; rest /= LETTERS) {
      line.append((char) ('a' + rest % LETTERS));
    }
  }
}
