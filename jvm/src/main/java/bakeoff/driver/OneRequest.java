package bakeoff.driver;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.util.VersionUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Serves one request under a cluster's own {@code hadoop jar}, with its settings and login. */
public final class OneRequest {
  static final String OLDEST_HADOOP = "2.10.0";

  private OneRequest() {}

  /** The argument is the request's directory: an absolute path here, or any Hadoop URI. */
  public static void main(String[] arguments) throws IOException {
    Configuration cluster = new YarnConfiguration(new JobConf());
    if (arguments[0].startsWith("/")) {
      serve(cluster, new File(arguments[0]));
    } else {
      Path directory = new Path(arguments[0]);
      FileSystem files = directory.getFileSystem(cluster);
      File copy = Files.createTempDirectory("bakeoff").toFile();
      Histories.copy(files, new Path(directory, Driver.REQUEST), copy);
      Path attached = new Path(directory, Lease.FILES);
      if (files.exists(attached)) {
        FileUtil.copy(files, attached, new File(copy, Lease.FILES), false, cluster);
      }
      serve(cluster, copy);
      for (File result : FileUtil.listFiles(copy)) {
        files.copyFromLocalFile(new Path(result.toURI()), new Path(directory, result.getName()));
      }
      FileUtil.fullyDelete(copy);
    }
    // Hadoop's clients leave threads running.
    System.exit(0);
  }

  static void requireRelease(String release) throws IOException {
    if (VersionUtil.compareVersions(release.replaceAll("-.*", ""), OLDEST_HADOOP) < 0) {
      throw new IOException("the cluster has Hadoop " + release + ", and bakeoff needs "
          + OLDEST_HADOOP + " or later");
    }
  }

  private static void serve(Configuration cluster, File directory) throws IOException {
    try (PrintStream replies = new PrintStream(new File(directory, "replies"), "UTF-8")) {
      try {
        Configuration settings = Driver.withRequest(cluster, directory);
        if ("clean".equals(settings.get("bakeoff.job"))) {
          new Lease(settings).clean();
          replies.println("done");
        } else {
          requireRelease(VersionInfo.getVersion());
          File jar = new File(ClassUtil.findContainingJar(OneRequest.class));
          new Driver(settings, jar, replies).serve(directory);
        }
      } catch (Exception | LinkageError failure) {
        Driver.fail(failure, replies);
      }
    }
    Files.delete(new File(directory, Driver.REQUEST).toPath());
    FileUtil.fullyDelete(new File(directory, Lease.FILES));
  }
}
