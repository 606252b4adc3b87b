package bakeoff.local;

import java.io.File;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Hadoop's own HDFS and YARN servers, in this JVM, on loopback ports that the system picks. */
public final class Daemons {
  private static final String ANY_PORT = "127.0.0.1:0";
  private static final int START_WAIT_MS = 120_000;
  private static final int POLL_MS = 20;
  private static final String[] ADDRESSES = {
    "dfs.namenode.rpc-address",
    "dfs.namenode.http-address",
    "dfs.datanode.address",
    "dfs.datanode.http.address",
    "dfs.datanode.ipc.address",
    "yarn.resourcemanager.address",
    "yarn.resourcemanager.admin.address",
    "yarn.resourcemanager.resource-tracker.address",
    "yarn.resourcemanager.scheduler.address",
    "yarn.resourcemanager.webapp.address",
    "yarn.nodemanager.address",
    "yarn.nodemanager.localizer.address",
    "yarn.nodemanager.webapp.address",
  };

  private Daemons() {}

  /** Starts the cluster, and returns the configuration by which clients reach it. */
  public static Configuration start(Configuration given, File directory, int workers)
      throws IOException, InterruptedException {
    // Lets several workers share one JVM's metrics registry.
    DefaultMetricsSystem.setMiniClusterMode(true);
    Configuration settings = new YarnConfiguration(new HdfsConfiguration(given));
    confine(settings, directory);

    NameNode.format(settings);
    NameNode names = NameNode.createNameNode(new String[0], settings);
    String address = "127.0.0.1:" + names.getNameNodeAddress().getPort();
    settings.set("dfs.namenode.rpc-address", address);
    settings.set("fs.defaultFS", "hdfs://" + address);

    // YARN otherwise takes its smallest container from the class path, not from these settings.
    ResourceUtils.resetResourceTypes(settings);
    ResourceManager resources = new ResourceManager();
    resources.init(settings);
    resources.start();
    Configuration started = resources.getConfig();

    for (int worker = 1; worker <= workers; worker++) {
      File home = new File(directory, "worker-" + worker);
      Configuration own = new YarnConfiguration(started);
      own.set("dfs.datanode.data.dir", new File(home, "blocks").toURI().toString());
      own.set("yarn.nodemanager.local-dirs", new File(home, "local").getPath());
      own.set("yarn.nodemanager.log-dirs", new File(home, "logs").getPath());
      DataNode.createDataNode(new String[0], new Configuration(own));
      NodeManager node = new NodeManager();
      node.init(own);
      node.start();
    }
    await("DataNodes", () -> names.getNamesystem().getNumLiveDataNodes() == workers);
    await("NodeManagers", () -> resources.getResourceScheduler().getNumClusterNodes() == workers);
    return started;
  }

  /** Sets what a spec may not override: addresses and directories. */
  private static void confine(Configuration settings, File directory) {
    for (String address : ADDRESSES) {
      settings.set(address, ANY_PORT);
    }
    for (String server : new String[] {"yarn.resourcemanager", "yarn.nodemanager"}) {
      settings.set(server + ".hostname", "127.0.0.1");
      settings.set(server + ".bind-host", "127.0.0.1");
    }
    settings.set("dfs.datanode.hostname", "127.0.0.1");
    settings.set("fs.defaultFS", "hdfs://" + ANY_PORT);
    settings.set("hadoop.tmp.dir", new File(directory, "tmp").getPath());
    // By default, all of a user's clusters keep these in one place under /tmp.
    settings.set("yarn.node-attribute.fs-store.root-dir", "file:${hadoop.tmp.dir}/attributes");
    settings.set("dfs.namenode.name.dir", new File(directory, "names").toURI().toString());
    settings.set("dfs.namenode.edits.dir", settings.get("dfs.namenode.name.dir"));
  }

  private static void await(String what, BooleanSupplier ready)
      throws IOException, InterruptedException {
    for (int waited = 0; !ready.getAsBoolean(); waited += POLL_MS) {
      if (waited > START_WAIT_MS) {
        throw new IOException("the " + what + " did not register");
      }
      Thread.sleep(POLL_MS);
    }
  }
}
