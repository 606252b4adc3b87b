package bakeoff.driver;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.util.Apps;
import org.junit.Test;

/** What the driver makes of the settings that other people's clusters have. */
public class SettingsTest {
  @Test
  public void theChosenJavaIsInTheListThatEveryHadoopReads() {
    Configuration job = new Configuration(false);
    job.set(TaskJvm.HOME, "/opt/new");
    job.set("mapreduce.admin.user.env", "JAVA_HOME=/opt/old,A=1");
    job.set("mapreduce.map.env", "B=2,JAVA_HOME=/opt/old");
    job.set("mapred.child.env", "B=3");
    TaskJvm.configure(job, false);
    for (Map.Entry<String, String> side : Map.of("map", "2", "reduce", "3").entrySet()) {
      Map<String, String> found = new HashMap<>();
      Apps.setEnvFromInputString(found, job.get("mapreduce.admin.user.env"), ":");
      Apps.setEnvFromInputString(found, job.get("mapreduce." + side.getKey() + ".env"), ":");
      assertEquals(Map.of("A", "1", "B", side.getValue(), "JAVA_HOME", "/opt/new"), found);
    }
  }

  @Test
  public void aUsersJarGetsTheClientsOptionsButNotItsAgents() {
    List<String> command = UserJar.java();
    assertTrue(command.contains("-Dlog4j.configuration=bakeoff/log4j.properties"));
    assertFalse(command.toString().contains("-javaagent"));
  }

  /** The memory of a task and of the master. */
  private static List<Integer> divided(int node, int master, int step) throws IOException {
    Configuration job = new Configuration(false);
    job.setInt("yarn.app.mapreduce.am.resource.mb", master);
    job.setInt("yarn.scheduler.minimum-allocation-mb", step);
    Network.divide(node, job);
    return List.of(job.getInt("mapreduce.map.memory.mb", 0),
        job.getInt("yarn.app.mapreduce.am.resource.mb", 0));
  }

  @Test
  public void theNetworkBenchmarkFitsBesideItsMaster() throws IOException {
    // EMR's sizes for m5.xlarge, and Hadoop's own.
    assertEquals(List.of(6176, 6112), divided(12288, 6144, 32));
    assertEquals(List.of(5120, 1536), divided(8192, 1536, 1024));
    assertThrows(IOException.class, () -> divided(8192, 4096, 4096));
  }
}
