package bakeoff.spark;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import org.junit.Test;

public class StatementsTest {
  @Test
  public void onlyABareSemicolonEndsAStatement() {
    String file = (char) 0xFEFF + "-- it's a title;\r\nSELECT ';', \"a\\\";\", `b;`;;\r\n"
        + "/* ; */ SELECT /*+ REPARTITION(2) */ 1 -- no end";
    assertEquals(
        Arrays.asList("SELECT ';', \"a\\\";\", `b;`", "SELECT /*+ REPARTITION(2) */ 1 -- no end"),
        Statements.of(file));
  }
}
