package bakeoff.local;

import bakeoff.driver.Driver;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.NativeCodeLoader;
import org.apache.hadoop.util.VersionInfo;

/**
 * The process behind the local provider. It serves the requests named on standard input, and when
 * that closes, as it does however bakeoff dies, it takes its containers and its data with it.
 */
public final class LocalCluster {
  private LocalCluster() {}

  /** The arguments are the cluster's directory, the jar, the workers and the seconds to live. */
  public static void main(String[] arguments) {
    File directory = new File(arguments[0]);
    PrintStream replies = System.out;
    // Formatting HDFS prints.
    System.setOut(System.err);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> vanish(directory)));
    Executors.newSingleThreadScheduledExecutor()
        .schedule(() -> vanish(directory), Long.parseLong(arguments[3]), TimeUnit.SECONDS);
    BlockingQueue<String> requests = new LinkedBlockingQueue<>();
    new Thread(() -> listen(requests, directory), "requests").start();
    try {
      Configuration given = new Configuration();
      given.addResource(new Path(new File(directory, "cluster.xml").toURI()));
      Configuration cluster = Daemons.start(given, directory, Integer.parseInt(arguments[2]));
      Driver driver = new Driver(cluster, new File(arguments[1]), replies);
      replies.println(
          "ready " + VersionInfo.getVersion() + " " + NativeCodeLoader.isNativeCodeLoaded());
      while (true) {
        driver.serve(new File(directory, requests.take()));
      }
    } catch (Throwable failure) {
      Driver.fail(failure, replies);
      vanish(directory);
    }
  }

  private static void listen(BlockingQueue<String> requests, File directory) {
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      in.lines().forEach(requests::add);
    } catch (IOException failure) {
      failure.printStackTrace();
    } finally {
      vanish(directory);
    }
  }

  private static synchronized void vanish(File directory) {
    // Twice, since YARN may launch a container while the first round runs.
    for (int round = 0; round < 2; round++) {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      FileUtil.fullyDelete(directory);
    }
    Runtime.getRuntime().halt(0);
  }
}
