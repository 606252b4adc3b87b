package bakeoff.driver;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.Test;

/** The jar is built against a recent Hadoop, and must run on every release that we support. */
public class LinkageTest {
  private static final File JAR = new File("target/bakeoff.jar");
  private static final File OLDEST = new File("target/oldest");

  private static Set<String> missingOnOldest(String... packages) throws IOException {
    List<URL> path = new ArrayList<>(List.of(JAR.toURI().toURL()));
    for (File library : OLDEST.listFiles()) {
      path.add(library.toURI().toURL());
    }
    try (URLClassLoader loader = new URLClassLoader(path.toArray(new URL[0]), null)) {
      return Linkage.missing(JAR, loader, packages);
    }
  }

  @Test
  public void allThatRunsOnAClusterLinksAgainstTheOldestHadoop() throws IOException {
    assertTrue(new File(OLDEST, "hadoop-common-" + OneRequest.OLDEST_HADOOP + ".jar").isFile());
    assertEquals(Set.of(), missingOnOldest(Linkage.OF_TASKS));
    assertEquals(Set.of(), missingOnOldest(Linkage.OF_CLIENTS));
  }

  @Test
  public void aNewerMethodIsNoticed() throws IOException {
    String missing = missingOnOldest("shaded/terasort").toString();
    assertTrue(missing, missing.contains("org.apache.hadoop.fs.FileSystem.openFile("));
  }

  @Test
  public void olderReleasesAreRefused() throws IOException {
    OneRequest.requireRelease("2.10.0-amzn-0");
    OneRequest.requireRelease("3.1.1.7.1.7.0-551");
    assertThrows(IOException.class, () -> OneRequest.requireRelease("2.8.5-amzn-6"));
  }
}
