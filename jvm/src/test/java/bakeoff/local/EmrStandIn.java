package bakeoff.local;

import java.io.File;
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
      // Each part's defaults, their addresses included, win over the files of the parts before it.
      for (String part : new String[] {"core", "hdfs", "yarn", "mapred"}) {
        File site = new File(directory, "client/" + part + "-site.xml");
        try (OutputStream out = Files.newOutputStream(site.toPath())) {
          cluster.writeXml(out);
        }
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
}
