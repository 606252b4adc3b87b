package bakeoff.local;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The real HDFS and YARN behind the emulated EMR of the Rust tests, which run it as source. */
public final class EmrStandIn {
  private EmrStandIn() {}

  /** Starts what cluster.xml describes, tells clients where, and ends when its input does. */
  public static void main(String[] arguments) {
    File directory = new File(arguments[0]);
    try {
      Configuration given = new Configuration();
      given.addResource(new Path(new File(directory, "cluster.xml").toURI()));
      Configuration cluster = Daemons.start(given, directory, Integer.parseInt(arguments[1]));
      // As on EMR, only the scheduler's own file has its settings.
      Configuration scheduler = new Configuration(false);
      Configuration client = new Configuration(cluster);
      client.getValByRegex("^yarn\\.scheduler\\.capacity\\.").forEach((name, value) -> {
        scheduler.set(name, value);
        client.unset(name);
      });
      write(scheduler, new File(directory, "client/capacity-scheduler.xml"));
      // Each part's defaults, their addresses included, win over the files of the parts before it.
      for (String part : new String[] {"core", "hdfs", "yarn", "mapred"}) {
        write(client, new File(directory, "client/" + part + "-site.xml"));
      }
      System.out.println("ready");
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (Throwable failure) {
      failure.printStackTrace();
    } finally {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      Runtime.getRuntime().halt(0);
    }
  }

  private static void write(Configuration settings, File file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file.toPath())) {
      settings.writeXml(out);
    }
  }
}
