package bakeoff.data;

import java.util.SplittableRandom;

/**
 * The kinds of generated text. A line depends only on its number, which seeds it, and on the size
 * of the population that it is drawn from. All but ratings are padded to one length with spaces.
 */
public enum Lines {
  TEXT(100),
  /** What SeqCount writes. */
  SEQUENCES(48),
  /** Four items in ascending order, of which the first three recur. */
  SETS(40),
  /** A vertex and one that it links to. A few vertices have most of the links. */
  EDGES(24),
  /** A movie with all its ratings: {@code movie:user_stars,user_stars}. */
  MOVIES(1000),
  /** One rating; the population is the users. */
  RATINGS(0);

  private static final int SETS_FOR_EACH_PREFIX = 4;
  private static final int ITEM_GAP = 200_000;
  private static final int EDGES_FOR_EACH_VERTEX = 8;
  private static final int USER_GAP = 20;
  private static final int LONGEST_RATING = 8;

  /** Without the newline. */
  private final int length;

  Lines(int bytes) {
    length = bytes - 1;
  }

  public String line(long number, long population) {
    if (this == RATINGS) {
      return Ratings.line(number, population);
    }
    StringBuilder line = new StringBuilder(length);
    SplittableRandom random = new SplittableRandom(number);
    switch (this) {
      case TEXT:
        ZipfText.words(line, length, random);
        break;
      case SEQUENCES:
        ZipfText.sequenceCount(line, random);
        break;
      case SETS:
        set(line, population / SETS_FOR_EACH_PREFIX + 1, random);
        break;
      case EDGES:
        edge(line, population / EDGES_FOR_EACH_VERTEX + 2, random);
        break;
      default:
        movie(line.append(number).append(':'), random);
    }
    while (line.length() < length) {
      line.append(' ');
    }
    return line.toString();
  }

  private static void set(StringBuilder line, long prefixes, SplittableRandom random) {
    SplittableRandom prefix = new SplittableRandom(random.nextLong(prefixes));
    // From here on, every item has six digits, and text sorts as numbers do.
    int item = ITEM_GAP / 2;
    for (int place = 0; place < 3; place++) {
      item += prefix.nextInt(1, ITEM_GAP);
      line.append("id").append(item).append(',');
    }
    line.append("id").append(item + random.nextInt(1, ITEM_GAP));
  }

  private static void edge(StringBuilder line, long vertices, SplittableRandom random) {
    double bounded = Math.min(vertices, Integer.MAX_VALUE);
    line.append('v').append(random.nextInt(1, (int) bounded));
    line.append(" v").append(ZipfText.rank(bounded, random));
  }

  private void movie(StringBuilder line, SplittableRandom random) {
    double quality = random.nextDouble(1.5, 4.8);
    for (int user = 0; line.length() + LONGEST_RATING <= length; ) {
      user += random.nextInt(1, USER_GAP);
      long stars = Math.max(1, Math.min(5, Math.round(quality + random.nextDouble(-1.5, 1.5))));
      line.append(user).append('_').append(stars).append(',');
    }
    line.setLength(line.length() - 1);
  }
}
