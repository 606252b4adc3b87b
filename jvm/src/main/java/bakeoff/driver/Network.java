package bakeoff.driver;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * A job with a task on each worker. They fetch from each other's memory, first one pair at a time
 * and then all from all, and write the bytes a second that each received.
 */
public final class Network extends Mapper<Object, Object, String, Long> {
  private static final String MEETING = "bakeoff.network.meeting";
  private static final int MOST_PAIRS = 8;
  private static final int SMALLEST_MASTER_MB = 256;
  private static final int POLL_MS = 50;
  private static final int WAIT_MS = 300_000;

  private FileSystem files;
  private Path meeting;
  private int tasks;
  private int self;

  static Job job(Configuration settings, Workers workers, Path meeting) throws IOException {
    if (workers.atStart.size() < 2) {
      throw new IOException("the network benchmark needs two workers; remove the suite's network");
    }
    meeting.getFileSystem(settings).delete(meeting, true);
    settings.set(MEETING, meeting.toString());
    divide(workers.smallest().getMemorySize(), settings);
    settings.setInt(MRJobConfig.MAP_MAX_ATTEMPTS, 1);
    return OnEachWorker.job(settings, workers, Network.class, new Path(meeting, "output"));
  }

  /**
   * Gives a task over half of a node, so that no two share one, and the master no more than the
   * rest, since one node must hold both. EMR's own master takes half of most small nodes.
   */
  static void divide(long nodeMb, Configuration settings) throws IOException {
    long step = Math.max(1, settings.getLong(
        YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB,
        YarnConfiguration.DEFAULT_RM_SCHEDULER_MINIMUM_ALLOCATION_MB));
    long task = (nodeMb / 2 / step + 1) * step;
    task = Math.min(
        task, settings.getLong(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, task));
    settings.setLong(MRJobConfig.MAP_MEMORY_MB, task);
    long rest = (nodeMb - task) / step * step;
    if (rest >= settings.getLong(MRJobConfig.MR_AM_VMEM_MB, MRJobConfig.DEFAULT_MR_AM_VMEM_MB)) {
      return;
    }
    if (rest < SMALLEST_MASTER_MB) {
      throw new IOException("a worker's " + nodeMb + " MiB cannot hold the network benchmark's "
          + task + " MiB beside an application master; remove the suite's network");
    }
    settings.setLong(MRJobConfig.MR_AM_VMEM_MB, rest);
    settings.set(TaskJvm.MASTER_OPTIONS, "-Xmx" + rest * 4 / 5 + "m");
  }

  @Override
  public void run(Context context) throws IOException, InterruptedException {
    Configuration settings = context.getConfiguration();
    meeting = new Path(settings.get(MEETING));
    files = meeting.getFileSystem(settings);
    tasks = settings.getInt(MRJobConfig.NUM_MAPS, 0);
    self = context.getTaskAttemptID().getTaskID().getId();
    double seconds = settings.getDouble("bakeoff.network.seconds", 1);
    String host = System.getenv("NM_HOST");
    try (Stream source = new Stream(host)) {
      List<InetSocketAddress> peers = introduce(host, source.port(), context);
      for (int turn = 0; turn < Math.min(tasks, MOST_PAIRS); turn++) {
        if (turn == self) {
          List<InetSocketAddress> next = Collections.singletonList(peers.get((self + 1) % tasks));
          context.write("pair", Stream.fetch(next, seconds));
        }
        meet("pair-" + turn, context);
      }
      peers.remove(self);
      context.write("all", Stream.fetch(peers, seconds));
      meet("all", context);
    }
  }

  private List<InetSocketAddress> introduce(String host, int port, Context context)
      throws IOException, InterruptedException {
    try (DataOutputStream out = files.create(new Path(meeting, "address-" + self))) {
      out.writeUTF(OnEachWorker.thisWorker());
      out.writeUTF(host);
      out.writeInt(port);
    }
    meet("introduced", context);
    List<InetSocketAddress> peers = new ArrayList<>();
    Set<String> workers = new HashSet<>();
    for (int task = 0; task < tasks; task++) {
      try (DataInputStream in = files.open(new Path(meeting, "address-" + task))) {
        if (!workers.add(in.readUTF())) {
          throw new IOException("YARN put two of the network benchmark's tasks on one worker, "
              + "where no network lies between them; remove the suite's network");
        }
        peers.add(new InetSocketAddress(in.readUTF(), in.readInt()));
      }
    }
    return peers;
  }

  /** Returns once every task has come this far. */
  private void meet(String point, Context context) throws IOException, InterruptedException {
    Path arrived = new Path(meeting, point);
    files.mkdirs(new Path(arrived, Integer.toString(self)));
    for (int waited = 0; files.listStatus(arrived).length < tasks; waited += POLL_MS) {
      if (waited > WAIT_MS) {
        throw new IOException("not every worker has room for its task; try on an idle cluster");
      }
      context.progress();
      Thread.sleep(POLL_MS);
    }
  }
}
