package bakeoff.agent;

import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapreduce.counters.Limits;

/**
 * Divides a task's wall time into phases.
 *
 * <p>Stretches that happen a few times in a task are timed exactly. Reading the clock for every
 * record would cost too much, so inside the loop over records the hooks only store what the task
 * is doing, and a sampler divides the loop's exact time. No share can be negative.
 */
public final class PhaseClock {
  static final int SETUP = 0;
  static final int RECORDS = 1;
  static final int READ = 2;
  static final int USER = 3;
  static final int EMIT = 4;
  static final int SPILL = 5;
  static final int MERGE = 6;
  static final int SHUFFLE = 7;
  static final int WRITE = 8;

  private static final String GROUP = "bakeoff";
  private static final int IDLE = -1;
  private static final long SHORTEST_PAUSE_MS = 4;
  private static final long LONGEST_PAUSE_MS = 20;
  /** Room for the counters that other tasks and the application master add to the job's. */
  private static final int SPARE_COUNTERS = 40;

  // Two flags, because Streaming reads on one thread and emits on another. A release store costs
  // no fence, and unlike a plain one the compiler may not drop it.
  private static final AtomicInteger READING = new AtomicInteger(IDLE);
  private static final AtomicInteger EMITTING = new AtomicInteger(IDLE);

  private static final long[] EXACT = new long[WRITE + 1];
  private static final long[] SAMPLED = new long[WRITE + 1];
  private static final int[] STRETCHES = new int[64];

  private static boolean enabled;
  private static boolean map;
  private static CpuTicks ticksAtStart;
  private static int depth;
  private static long changedAt;
  private static long sampledAt;
  private static long startedAtEpochMs;

  private PhaseClock() {}

  /** With the host's ticks so far, the steal time during the task is published too. */
  static void enable(boolean isMap, CpuTicks soFar) {
    ticksAtStart = soFar;
    enabled = true;
    map = isMap;
  }

  public static synchronized void start() {
    if (!enabled) {
      return;
    }
    startedAtEpochMs = System.currentTimeMillis();
    changedAt = System.nanoTime();
    Thread sampler = new Thread("bakeoff sampler") {
      @Override
      public void run() {
        try {
          // A short task needs dense samples; a long one gets plenty from sparse, cheaper ones.
          for (long samples = 0; ; samples++) {
            sample();
            Thread.sleep(Math.min(SHORTEST_PAUSE_MS + samples / 25, LONGEST_PAUSE_MS));
          }
        } catch (InterruptedException interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    };
    sampler.setDaemon(true);
    sampler.start();
  }

  public static synchronized void enter(int stretch) {
    charge();
    depth = Math.min(depth + 1, STRETCHES.length - 1);
    STRETCHES[depth] = stretch;
    PhaseClock.class.notifyAll();
  }

  public static synchronized void leave() {
    charge();
    depth = Math.max(depth - 1, 0);
    PhaseClock.class.notifyAll();
  }

  public static void beginRead() {
    READING.lazySet(READ);
  }

  public static void endRead() {
    READING.lazySet(IDLE);
  }

  public static void beginEmit() {
    EMITTING.lazySet(EMIT);
  }

  public static void awaitSpill() {
    EMITTING.lazySet(SPILL);
  }

  public static void endEmit() {
    EMITTING.lazySet(IDLE);
  }

  private static void charge() {
    long now = System.nanoTime();
    EXACT[STRETCHES[depth]] += now - changedAt;
    changedAt = now;
    sampledAt = now;
  }

  /** Weighs a sample by the time since the last, so that a late one, after a GC, counts fully. */
  private static synchronized void sample() throws InterruptedException {
    if (STRETCHES[depth] != RECORDS) {
      PhaseClock.class.wait();
      return;
    }
    int reading = READING.get();
    int emitting = EMITTING.get();
    long now = System.nanoTime();
    long half = (now - sampledAt) / 2;
    sampledAt = now;
    SAMPLED[reading != IDLE ? reading : emitting != IDLE ? emitting : USER] += half;
    SAMPLED[emitting != IDLE ? emitting : reading != IDLE ? reading : USER] += half;
  }

  public static synchronized void publish(Counters counters) {
    if (!enabled) {
      return;
    }
    try {
      charge();
      Map<String, Long> timings = timings();
      // Past its limit of counters Hadoop fails the whole job.
      if (counters.countCounters() + timings.size() + SPARE_COUNTERS > Limits.getCountersMax()) {
        throw new IllegalStateException("too many counters; raise mapreduce.job.counters.max");
      }
      for (Map.Entry<String, Long> timing : timings.entrySet()) {
        counters.findCounter(GROUP, timing.getKey()).setValue(timing.getValue());
      }
    } catch (RuntimeException | LinkageError failure) {
      Agent.giveUp(failure);
    }
  }

  private static Map<String, Long> timings() {
    Map<String, Long> timings = new LinkedHashMap<>();
    if (!map) {
      timings.put("SHUFFLE_US", micros(SHUFFLE));
      timings.put("MERGED_READ_US", micros(READ));
      timings.put("REDUCE_US", micros(USER));
    } else {
      timings.put("READ_US", micros(READ));
      timings.put("MAP_US", micros(USER));
    }
    // A map that opened an output writer has no reduces, and no sort buffer.
    if (!map || EXACT[WRITE] > 0) {
      timings.put("WRITE_US", micros(EMIT) + micros(WRITE));
    } else {
      timings.put("COLLECT_US", micros(EMIT));
      timings.put("SPILL_US", micros(SPILL));
      timings.put("MERGE_US", micros(MERGE));
    }
    long jvmStartedAt = ManagementFactory.getRuntimeMXBean().getStartTime();
    timings.put("SETUP_COMMIT_US", micros(SETUP));
    timings.put("JVM_STARTUP_US", (startedAtEpochMs - jvmStartedAt) * 1000);
    timings.put("JVM_START_EPOCH_MS", jvmStartedAt);
    if (ticksAtStart != null) {
      CpuTicks used = CpuTicks.now().since(ticksAtStart);
      timings.put(CpuTicks.ALL, used.all);
      timings.put(CpuTicks.STOLEN, used.stolen);
    }
    return timings;
  }

  private static long micros(int phase) {
    long all = SAMPLED[READ] + SAMPLED[USER] + SAMPLED[EMIT] + SAMPLED[SPILL];
    double share = all > 0 ? (double) SAMPLED[phase] / all : phase == USER ? 1 : 0;
    return Math.round((EXACT[phase] + share * EXACT[RECORDS]) / 1000);
  }
}
