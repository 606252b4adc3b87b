package bakeoff.data;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.Test;

public class LinesTest {
  private static final int ROWS = 20_000;

  private static Stream<String> all(Lines kind) {
    return LongStream.range(0, ROWS).mapToObj(number -> kind.line(number, ROWS));
  }

  private static List<Long> frequencies(Stream<String> items) {
    return items.collect(groupingBy(item -> item, counting())).values().stream()
        .sorted(Comparator.reverseOrder()).collect(toList());
  }

  /** A run works out each file's records from these lengths. */
  @Test
  public void linesHaveOneLengthAndDependOnlyOnTheirNumber() {
    Map.of(Lines.TEXT, 99, Lines.SEQUENCES, 47, Lines.SETS, 39, Lines.EDGES, 23, Lines.MOVIES, 999)
        .forEach((kind, length) -> {
          assertTrue(kind.name(), all(kind).allMatch(line -> line.length() == length));
          assertEquals(kind.line(7, ROWS), all(kind).skip(7).findFirst().orElseThrow());
          assertTrue(kind.name(), all(kind).distinct().count() > ROWS / 2);
        });
  }

  @Test
  public void aWordTenTimesFurtherDownIsATenthAsFrequent() {
    List<Long> counts = frequencies(all(Lines.TEXT).flatMap(it -> Arrays.stream(it.split(" "))));
    assertEquals(10, (double) counts.get(9) / counts.get(99), 2);
  }

  @Test
  public void aFewVerticesHaveMostLinks() {
    List<Long> counts = frequencies(all(Lines.EDGES).map(edge -> edge.split(" ")[1]));
    assertTrue(counts.stream().limit(100).mapToLong(count -> count).sum() > ROWS / 2);
  }

  @Test
  public void setsSharePrefixes() {
    long prefixes = all(Lines.SETS).map(set -> set.split(",")[0]).distinct().count();
    assertEquals(ROWS / 4.0, prefixes, ROWS / 40.0);
  }
}
