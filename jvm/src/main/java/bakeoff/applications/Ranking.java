package bakeoff.applications;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Sums and sorts entries of the form {@code name:count}. */
final class Ranking {
  private Ranking() {}

  static void add(String entry, Map<String, Long> counts) {
    int colon = entry.indexOf(':');
    counts.merge(entry.substring(0, colon), Long.parseLong(entry.substring(colon + 1)), Long::sum);
  }

  static String mostFrequentFirst(Map<String, Long> counts, long least) {
    List<Map.Entry<String, Long>> entries = new ArrayList<>(counts.entrySet());
    entries.removeIf(entry -> entry.getValue() < least);
    entries.sort(Map.Entry.<String, Long>comparingByValue().reversed()
        .thenComparing(Map.Entry.comparingByKey()));
    StringJoiner line = new StringJoiner(" ");
    for (Map.Entry<String, Long> entry : entries) {
      line.add(entry.getKey() + ":" + entry.getValue());
    }
    return line.toString();
  }
}
